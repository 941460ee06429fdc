//! The ways to name a function, and one of its versions or aliases.

use mocklord_core::prelude::*;
use mocklord_core::rules::ARN;
use mocklord_core::scope::Scope;

use super::code;

pub const LATEST: &str = "$LATEST";

#[derive(Debug, Clone, Copy)]
pub struct Name<'a> {
    pub function: &'a str,
    pub qualifier: Option<&'a str>,
}

impl<'a> Name<'a> {
    /// Reads a name, an ARN or the end of one, wherever it lies.
    pub fn of(reference: &'a str) -> Self {
        let rest = reference.split_once(":function:").map_or(reference, |(_, rest)| rest);
        let (function, qualifier) = rest.split_once(':').map_or((rest, None), |(name, last)| (name, Some(last)));
        Self { function, qualifier }
    }

    /// Like [`of`](Self::of), for one that has to lie in the caller's account and region.
    pub fn local(cx: &Snapshot, reference: &'a str) -> Result<Self> {
        let place = reference.split_once(":function:").map_or("", |(place, _)| place);
        let account = cx.scope().account.to_string();
        for part in place.split(':').filter(|part| !part.starts_with("aws")) {
            admit!(
                cx,
                ARN,
                !Scope::is_region_name(part) || !part.contains('-') || part == cx.region(),
                code::RESOURCE_NOT_FOUND_EXCEPTION,
                [FunctionName, About::Region],
                "Functions from '{part}' are not reachable in this region ('{}')",
                cx.region()
            );
            admit!(
                cx,
                ARN,
                !is_number(part) || part == account,
                code::ACCESS_DENIED_EXCEPTION,
                [FunctionName, known::FUNCTION.missing(reference)],
                "The function {reference} is of another account"
            );
        }
        Ok(Self::of(reference))
    }

    /// For a request that also has a parameter for the qualifier.
    pub fn qualified(cx: &Snapshot, reference: &'a str, qualifier: &'a Option<String>) -> Result<Self> {
        let name = Self::local(cx, reference)?;
        let given = qualifier.as_deref().filter(|qualifier| !qualifier.is_empty());
        ensure!(
            name.qualifier.zip(given).is_none_or(|(derived, given)| derived == given),
            code::INVALID,
            [FunctionName, Qualifier],
            "The derived qualifier from the function name does not match the specified qualifier."
        );
        Ok(Self { qualifier: name.qualifier.or(given), ..name })
    }

    /// For a request that is about a function as a whole.
    pub fn whole(cx: &Snapshot, reference: &'a str) -> Result<&'a str> {
        let name = Self::local(cx, reference)?;
        ensure!(
            name.key() == LATEST,
            code::INVALID,
            [FunctionName],
            "This operation is permitted on Lambda functions only. Aliases and versions do not support this operation. Please specify either a function name or an unqualified function ARN."
        );
        Ok(name.function)
    }

    pub fn at(self, qualifier: &'a str) -> Self {
        Self { qualifier: Some(qualifier), ..self }
    }

    /// What a function keeps the settings of this version or alias under.
    pub fn key(self) -> &'a str {
        self.qualifier.unwrap_or(LATEST)
    }

    pub fn arn(self, cx: &Snapshot) -> String {
        let qualifier = self.qualifier.map(|qualifier| format!(":{qualifier}")).unwrap_or_default();
        cx.scope().arn("lambda", format_args!("function:{}{qualifier}", self.function))
    }
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
