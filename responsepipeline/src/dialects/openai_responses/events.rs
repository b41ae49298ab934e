//! The events of a Responses stream, told apart by their JSON `type`: some servers send no `event` line.

use super::response::{DIFF, ITEM, LOGPROBS, PART, REASONING, RESPONSE, SUMMARY};
use crate::{
    TextKind::{Answer, Other, ToolResult},
    dialects::common::*,
    text::{
        Attribute::{Group, Kind, Lookalike, Opening, Part, Repeat},
        Fields, Number, Role,
        Shape::{self, Mark, Noise, Object, Pick, Structure, Unknown, With},
        Signal, TextField,
    },
};

const SHARED: Fields = &[
    ("type", Structure),
    ("item_id", Noise),
    ("response_id", Structure),
    ("obfuscation", Noise),
    ("sequence_number", Noise),
    ("logprobs", LOGPROBS),
    ("response", With(Repeat, &RESPONSE)),
    ("annotation", ANNOTATION),
    ("partial_image_b64", Structure),
    ("error", ERROR),
];

const PART_INDEX: Number = Number::Member(&["content_index", "summary_index", "command_index"]);
/// Speech belongs to no output item.
const SPEECH: Number = Number::Fixed(u32::MAX);
const TRANSCRIPT: Shape = TextField::new("transcript", Answer).shape();

/// A client that does not look at an event's type adds this to the answer.
const UNKNOWN_DELTA: Shape = With(Lookalike, &TextField::new("answer", Other).shape());

/// An event of the item, or of one of its parts, with one field of its own.
macro_rules! event {
    (part, $($rest:tt)*) => { &With(Part(PART_INDEX), event!($($rest)*)) };
    (says $signal:ident, $($rest:tt)*) => { &Mark(Role::Signal(Signal::$signal), event!($($rest)*)) };
    ($flow:ident, $key:literal: $shape:expr) => { &Object(&[($key, With($flow, &$shape))], SHARED) };
    () => { &Object(SHARED, &[]) };
}

pub(super) const EVENT: Shape = With(Group(Number::Member(&["output_index"])), &Pick(pick));

fn pick(event: &ibex_wire::Node<'_>) -> &'static Shape {
    let tag = tag(event);
    match tag.strip_prefix("response.").unwrap_or(&tag) {
        "output_text.delta" => event!(part, DELTA, "delta": ANSWER),
        "output_text.done" => event!(part, says EndPart, Repeat, "text": ANSWER),
        "refusal.delta" => event!(part, DELTA, "delta": REFUSAL),
        "refusal.done" => event!(part, says EndPart, Repeat, "refusal": REFUSAL),
        "reasoning_text.delta" | "reasoning.delta" => event!(part, DELTA, "delta": REASONING),
        "reasoning_text.done" | "reasoning.done" => {
            event!(part, says EndPart, Repeat, "text": REASONING)
        }
        "reasoning_summary_text.delta" => event!(part, DELTA, "delta": SUMMARY),
        "reasoning_summary_text.done" => event!(part, says EndPart, Repeat, "text": SUMMARY),
        "content_part.added" | "reasoning_part.added" | "reasoning_summary_part.added" => {
            event!(part, says Open, Opening, "part": PART)
        }
        "content_part.done" | "reasoning_part.done" | "reasoning_summary_part.done" => {
            event!(part, says EndPart, Repeat, "part": PART)
        }
        "output_item.added" => event!(says Open, Opening, "item": ITEM),
        "output_item.done" => event!(says End, Repeat, "item": ITEM),
        "custom_tool_call_input.delta" => event!(DELTA, "delta": FREE_INPUT),
        "function_call_arguments.delta" | "mcp_call_arguments.delta" => {
            event!(DELTA, "delta": ARGUMENTS)
        }
        "function_call_arguments.done" | "mcp_call_arguments.done" => {
            event!(says End, Repeat, "arguments": ARGUMENTS)
        }
        "custom_tool_call_input.done" => event!(says End, Repeat, "input": FREE_INPUT),
        "code_interpreter_call_code.delta" => event!(DELTA, "delta": CODE),
        "code_interpreter_call_code.done" => event!(says End, Repeat, "code": CODE),
        "apply_patch_call_operation_diff.delta" => event!(DELTA, "delta": DIFF),
        "apply_patch_call_operation_diff.done" => event!(says End, Repeat, "diff": DIFF),
        "shell_call_command.added" => event!(part, says Open, Opening, "command": CODE),
        "shell_call_command.delta" => event!(part, DELTA, "delta": CODE),
        "shell_call_command.done" => event!(part, says EndPart, Repeat, "command": CODE),
        "shell_call_output_content.delta" => {
            event!(part, DELTA, "delta": With(Kind(ToolResult), &Unknown))
        }
        "shell_call_output_content.done" => event!(part, says EndPart, Repeat, "output": RESULT),
        "audio.delta" => &With(Group(SPEECH), event!(DELTA, "delta": AUDIO)),
        "audio.transcript.delta" => &With(Group(SPEECH), event!(DELTA, "delta": TRANSCRIPT)),
        "audio.transcript.done" => &With(Group(SPEECH), event!(says End,)),
        "completed" | "incomplete" | "failed" | "error" => event!(says EndAll,),
        "keepalive" | "ping" => event!(says KeepAlive,),
        // A server that ignored `stream` sends the body itself.
        "" if event.get("delta").is_none() => &RESPONSE,
        other if other.ends_with(".done") => event!(part, says EndPart,),
        "image_generation_call.partial_image" | "output_text.annotation.added" => event!(part,),
        _ => &With(DELTA, event!(part, DELTA, "delta": UNKNOWN_DELTA)),
    }
}
