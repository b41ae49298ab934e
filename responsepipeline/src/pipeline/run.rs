//! A pipeline over one body.

use super::{Pipeline, Processed, processed::stopped};
use crate::{
    ChatResponse, Context, ProviderError, StageError, mask,
    response::{echo, metadata},
    run::{RunLog, Stopped},
    text::EditError,
};

impl Pipeline {
    /// Runs the stages over a body, and then restores the values of the context's vault.
    ///
    /// # Errors
    /// A stage blocked the response, or a security-critical one failed. The error converts into the
    /// [`ProviderError`] to send, and has the report.
    pub async fn run(
        &self,
        cx: &Context,
        mut response: ChatResponse,
    ) -> Result<Processed, Stopped> {
        let mut log = RunLog::new(&self.parts, cx);
        if let Some(directive) = echo::directive_at_risk(cx, response.doc().spec) {
            let patch = echo::strip(&response.doc().document.parsed(), directive);
            if let Err(error) = response.doc_mut().document.patch(patch) {
                return Err(stopped(unwritable(error), &response, &log));
            }
        }
        if let Err(error) = self.parts.run(cx, &mut response, &mut log).await {
            return Err(stopped(*error, &response, &log));
        }
        let placeholders = match cx
            .vault()
            .map(|_| mask::restore_body(cx, &mut response))
            .transpose()
        {
            Ok(placeholders) => placeholders,
            Err(error) => return Err(stopped(error.into_invalid_response(), &response, &log)),
        };
        if let Some(metadata) = cx.metadata() {
            let patch = metadata::replace(response.doc().document.root(), Some(metadata));
            if let Err(error) = response.doc_mut().document.patch(patch) {
                return Err(stopped(unwritable(error), &response, &log));
            }
        }
        Ok(Processed::new(response, log, placeholders))
    }
}

fn unwritable(error: EditError) -> ProviderError {
    StageError::from(error).into_invalid_response()
}
