//! Client tokens: a request that is sent again gets its first reply, and does nothing.

use mocklord_core::limits;
use mocklord_core::scope::Scope;
use mocklord_core::service::Output;
use mocklord_core::store::Map;
use mocklord_wire::error::Result;
use mocklord_wire::refuse;
use smol_str::SmolStr;

use super::{Call, Digest};
use crate::code;

type Key = (SmolStr, Scope, &'static str);

pub struct Token {
    key: Key,
    request: Digest,
}

impl Token {
    pub fn of(call: &Call) -> Option<Self> {
        let token = call.fields().get("ClientToken")?.as_text().filter(|token| !token.is_empty())?;
        Some(Self { key: (token.into(), call.scope.clone(), call.action.name), request: Digest::exact(call) })
    }
}

/// The newest tokens. They are kept in two generations, so that forgetting the old ones needs no order.
#[derive(Clone, Default)]
pub struct Tokens {
    young: Map<Key, (Digest, Output)>,
    old: Map<Key, (Digest, Output)>,
}

impl Tokens {
    pub fn earlier_reply(&self, token: &Token) -> Result<Option<Output>> {
        match self.young.get(&token.key).or_else(|| self.old.get(&token.key)) {
            None => Ok(None),
            Some((request, output)) if *request == token.request => Ok(Some(output.clone())),
            Some(_) => {
                refuse!(
                    code::IDEMPOTENT_PARAMETER_MISMATCH,
                    "The client token '{}' was used with other parameters",
                    token.key.0
                )
            }
        }
    }

    pub fn remember(&mut self, token: Token, output: Output) {
        if self.young.size() >= limits::CLIENT_TOKENS {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.insert_mut(token.key, (token.request, output));
    }
}
