use std::sync::Arc;

use bytes::Bytes;
use ibex_wire::{Index, Node, Patch, Span};
use serde_json::Value;

use super::{
    EditError, Edits, Fact, Format, Parsed, TextKinds, Texts, body::Body, digest::Digest, pointer,
};

/// A request's or a response's JSON, to read and to edit. Clones share the bytes.
#[derive(Clone)]
pub(crate) struct Document {
    body: Arc<Body>,
    pub(crate) is_modified: bool,
    pub(crate) signature_voided: bool,
}

impl Document {
    /// `index` must be that of `bytes`.
    #[inline]
    pub(crate) fn new(bytes: Bytes, index: Index, format: Format) -> Self {
        Self {
            body: Body::new(bytes, format, Some(index)),
            is_modified: false,
            signature_voided: false,
        }
    }

    #[inline]
    pub(crate) fn format(&self) -> &Format {
        &self.body.format
    }

    #[inline]
    pub(crate) fn texts_of(&self, kinds: TextKinds) -> Texts<'_> {
        Texts::new(self, kinds)
    }

    pub(crate) fn get(&self, pointer: &str) -> Option<Value> {
        pointer::find(self.root(), pointer).map(|node| node.to_value())
    }

    /// Makes all of the edits, or none.
    pub(crate) fn apply(&mut self, edits: Edits) -> Result<(), EditError> {
        let (patch, signature_voided) = edits.into_patch(self)?;
        self.patch(patch)?;
        self.signature_voided |= signature_voided;
        Ok(())
    }

    /// The patch must leave the JSON valid.
    pub(crate) fn patch(&mut self, patch: Patch) -> Result<(), EditError> {
        if patch.is_empty() {
            return Ok(());
        }
        let bytes = patch.apply(&self.body.bytes);
        if bytes.len() > Span::MAX_LEN {
            return Err(EditError::TooLarge);
        }
        self.body = Body::new(bytes.into(), self.body.format, None);
        self.is_modified = true;
        Ok(())
    }

    /// Whether a patch broke the JSON, so that whoever read it afterwards saw no texts.
    #[inline]
    pub(crate) fn is_unreadable(&self) -> bool {
        self.body.is_unreadable()
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &Bytes {
        &self.body.bytes
    }

    #[inline]
    pub(crate) fn into_bytes(mut self) -> Bytes {
        match Arc::get_mut(&mut self.body) {
            Some(body) => std::mem::take(&mut body.bytes),
            None => self.bytes().clone(),
        }
    }

    #[inline]
    pub(crate) fn shares_body_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.body, &other.body)
    }

    pub(crate) fn root(&self) -> Node<'_> {
        self.body.index().root(&self.body.bytes)
    }

    /// With its texts, and the marks that an edit must heed.
    #[inline]
    pub(crate) fn parsed(&self) -> Parsed<'_> {
        self.body.texts()
    }

    #[inline]
    pub(crate) fn digest(&self) -> &Digest {
        self.body.digest()
    }

    /// With the marks of its facts.
    pub(crate) fn facts(&self) -> Parsed<'_> {
        self.body.facts()
    }

    /// The strings that state a fact, in order.
    pub(crate) fn strings(&self, fact: Fact) -> impl Iterator<Item = String> {
        let parsed = self.facts();
        let facts = parsed.layout.facts(fact);
        facts.filter_map(move |handle| Some(parsed.node(handle).as_str()?.into_owned()))
    }
}
