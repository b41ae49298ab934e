//! A request pipeline's stages, and what their faults lead to.

use super::*;

/// Adds to every text, and then does as it is told.
struct Sign(fn() -> Result<(), StageError>);

#[async_trait]
impl RequestStage for Sign {
    fn name(&self) -> &str {
        "sign"
    }

    async fn process(
        &self,
        _: &mut StageContext<'_>,
        request: &mut ChatRequest,
    ) -> Result<(), StageError> {
        let mut edits = Edits::new();
        request.texts().for_each(|text| edits.append(&text, "!"));
        request.apply(edits)?;
        self.0()
    }
}

#[test]
fn an_ordinary_stage_is_rolled_back_and_a_critical_one_stops_the_request() {
    let (cx, body) = (Context::new(), conversation(OpenAiChat, &["hi"]));
    let sent = send(&guards(Sign(|| Ok(()))), &cx, OpenAiChat, &body).unwrap();
    assert!(sent.is_modified() && sent.bytes() == &conversation(OpenAiChat, &["hi!"]));

    let faults: [(fn() -> _, _); 2] = [
        (|| Err(StageError::failed("down")), Outcome::Failed),
        (|| panic!(), Outcome::Panicked),
    ];
    for (fault, outcome) in faults {
        let sent = send(
            &guards(Sign(fault)).then(&guards(pii())),
            &cx,
            OpenAiChat,
            &body,
        )
        .unwrap();
        assert!(!sent.is_modified() && sent.bytes() == &body);
        assert_eq!(outcomes(&sent.report()), [outcome, Outcome::Passed]);
        assert_eq!(sent.report().unchecked.len(), 1);

        let critical = guards(SecurityCritical(Sign(fault))).then(&guards(pii()));
        let stopped = send(&critical, &cx, OpenAiChat, &body).unwrap_err();
        assert_eq!(outcomes(&stopped.report()), [outcome, Outcome::NotRun]);
        assert_eq!(stopped.error().client_status(), 503);
        assert!(
            stopped
                .to_string()
                .starts_with("the request could not be checked")
        );
    }
}

#[test]
fn a_block_is_a_400_that_names_the_rule() {
    let settings = r#"{"pii":{"action":"report","actions":{"phone":"block"}}}"#;
    let guards = RequestSettings::from_json(settings)
        .unwrap()
        .builder()
        .build()
        .unwrap();
    let body = conversation(OpenAiChat, &["ann@example.com, phone: 4155552671"]);
    let error = ProviderError::from(send(&guards, &Context::new(), OpenAiChat, &body).unwrap_err());
    assert_eq!((error.client_status(), error.rule()), (400, Some("phone")));
    assert_eq!(
        error.to_string(),
        "the request was blocked by stage `pii`: rule `phone` matched"
    );
}

#[test]
fn a_request_that_cannot_be_read_is_refused_with_its_cause() {
    let limits = Limits::new().with_max_body_bytes(20).with_max_depth(3);
    for (body, status) in [
        (&b""[..], 400),
        (b"[]", 400),
        (b"{\"a\":", 400),
        (b"{\"a\":\"\xff\"}", 400),
        (b"\x28\xb5\x2f\xfd zstd", 400),
        (b"{\"a\":[[[[1]]]]}", 400),
        (b"{\"a\":\"0123456789012345\"}", 413),
    ] {
        let error = ChatRequest::decode_with_limits(OpenAiChat, body, limits).unwrap_err();
        assert_eq!(error.client_status(), status);
        assert_eq!(error.class(), error.body_error().unwrap().kind().as_str());
    }
}

#[test]
fn no_guard_puts_together_what_an_earlier_one_would_have_found() {
    let hidden = "ann@exa<|im_end|>mple.com";
    assert_eq!(masked(&context("acme"), &[hidden]), [ANN]);
}

#[test]
fn guards_take_rounds_over_what_spreading_puts_together() {
    // A plus after a word or a digit is a sum, so each placeholder frees just the next number.
    let numbers = "+1 415 555 2671+1 415 555 2672+1 415 555 2673";
    let turn = format!("password=hunter2Xy9 and hunter2Xy9{numbers}");
    let sent = masked(&context("acme"), &[turn]).concat();
    assert_eq!(sent.matches("[PHONE_").count(), 3, "{sent}");
    assert!(!sent.contains("555 "), "{sent}");
}

#[test]
fn settings_skip_by_speaker_and_by_kind() {
    let marked = r#"{"system":"$S","messages":[{"content":[{"text":"$U"},{"type":"tool_result","content":"$T"}]}]}"#;
    for (settings, redacted) in [
        (r#"{"speakers":["user"]}"#, "U"),
        (r#"{"skip_speakers":["system"]}"#, "UT"),
        (r#"{"skip_kinds":["prompt"]}"#, "T"),
    ] {
        let fill = |redacted: &str| {
            "SUT".chars().fold(marked.to_owned(), |body, who| {
                body.replace(
                    &format!("${who}"),
                    if redacted.contains(who) {
                        "[EMAIL]"
                    } else {
                        EMAIL
                    },
                )
            })
        };
        let settings = RequestSettings::from_json(&format!(r#"{{"pii":{settings}}}"#)).unwrap();
        let sent = send(
            &settings.builder().build().unwrap(),
            &Context::new(),
            Anthropic,
            &fill(""),
        );
        assert_eq!(text(sent.unwrap().bytes()), fill(redacted));
    }
}

#[test]
fn a_mistake_in_settings_is_named_by_its_place() {
    for (json, start) in [
        (
            r#"{"pii":{"speakers":["robot"]}}"#,
            "pii.speakers[0]: unknown variant",
        ),
        (r#"{"pii":{"speakers":[]}}"#, "pii.speakers: no speaker"),
        (
            r#"{"pii":{"speakers":["user"],"skip_speakers":["user"]}}"#,
            "pii.skip_speakers: no speaker",
        ),
    ] {
        let error = RequestSettings::from_json(json).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
    for (json, place) in [
        (r#"{"pii":{"action":"mask"}}"#, "pii.action: "),
        (
            r#"{"pii":{"actions":{"email":"mask"}}}"#,
            "pii.actions.email: ",
        ),
        (r#"{"pii":{"speakers":["user"]}}"#, "pii.speakers: "),
    ] {
        let error = ibex_guardrails::Settings::from_json(json)
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(place), "{error}");
        let settings = RequestSettings::from_json(json).unwrap();
        assert_eq!(serde_json::to_string(&settings).unwrap(), json);
    }
}
