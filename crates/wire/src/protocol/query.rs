//! Reads the form-encoded requests of ec2Query and awsQuery.

use std::borrow::Cow;
use std::collections::BTreeMap;

use percent_encoding::percent_decode;

use crate::limits;
use crate::model::{Fault, Fields, Member, Parameters, Shape, Type, Value};

/// Parameters that belong to the protocol and not to an action, beside those that start with `X-Amz-`.
const COMMON: &[&str] = &[
    "Action",
    "Version",
    "AWSAccessKeyId",
    "Expires",
    "SecurityToken",
    "Signature",
    "SignatureMethod",
    "SignatureVersion",
    "Timestamp",
];

type Pair<'a> = (Cow<'a, str>, Cow<'a, str>);

/// The pairs of a query string and a form body.
#[derive(Debug, Default)]
pub struct Query<'a> {
    common: Vec<Pair<'a>>,
    /// Sorted by path, so that the parameters under any one prefix are a slice.
    parameters: Vec<Pair<'a>>,
}

impl<'a> Query<'a> {
    pub fn parse(parts: &[&'a [u8]]) -> Result<Self, Fault> {
        let mut query = Self::default();
        let pairs = parts.iter().flat_map(|part| split(part));
        for (count, pair) in pairs.enumerate() {
            let (name, value) = decode(count, pair)?;
            let is_common = COMMON.contains(&&*name) || name.starts_with("X-Amz-");
            if is_common { &mut query.common } else { &mut query.parameters }.push((name, value));
        }
        query.parameters.sort_by(|(a, _), (b, _)| in_path_order(a).cmp(in_path_order(b)));
        Ok(query)
    }

    /// The pairs of a query string, as they come.
    pub fn pairs(query: &'a [u8]) -> Result<Vec<Pair<'a>>, Fault> {
        split(query).enumerate().map(|(count, pair)| decode(count, pair)).collect()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.common.iter().chain(&self.parameters).find_map(|(known, value)| (known == name).then_some(&**value))
    }

    /// Reads the action's parameters. The shape bounds the nesting, and an index is only a place in an order, so the
    /// work is proportional to the size of the request.
    pub fn read(&self, shape: &'static Shape) -> Result<Parameters, Fault> {
        let mut unknown = Vec::new();
        let fields = Branch { pairs: &self.parameters, offset: 0 }.structure(shape, &mut unknown)?;
        Ok(Parameters { fields, unknown })
    }
}

fn split(form: &[u8]) -> impl Iterator<Item = &[u8]> {
    form.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty())
}

/// The pair that follows `count` others.
#[inline]
fn decode(count: usize, pair: &[u8]) -> Result<Pair<'_>, Fault> {
    if count == limits::PARAMETERS {
        let fault = Fault::Malformed(format!("A request has at most {} parameters", limits::PARAMETERS));
        return Err(Fault::OverLimit(Box::new(fault)));
    }
    let mut halves = pair.splitn(2, |&byte| byte == b'=');
    let name = unescape(halves.next().unwrap_or_default(), "a parameter's name")?;
    let value = unescape(halves.next().unwrap_or_default(), &name)?;
    Ok((name, value))
}

/// A name's bytes, with the dot before all others, so that names sort segment by segment.
fn in_path_order(name: &str) -> impl Iterator<Item = Option<u8>> {
    name.bytes().map(|byte| (byte != b'.').then_some(byte))
}

fn unescape<'a>(raw: &'a [u8], what: &str) -> Result<Cow<'a, str>, Fault> {
    let malformed = |cause: &str| Fault::Malformed(format!("The request is malformed: {what} {cause}"));
    if !raw.iter().fold(false, |any, byte| any | matches!(byte, b'%' | b'+')) {
        return str::from_utf8(raw).map(Cow::Borrowed).map_err(|_| malformed("is not UTF-8"));
    }
    let is_escape = |rest: &[u8]| rest.get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
    if !raw.split(|&byte| byte == b'%').skip(1).all(is_escape) {
        return Err(malformed("has a % that two hexadecimal digits do not follow"));
    }
    let spaced: Vec<u8> = raw.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
    String::from_utf8(percent_decode(&spaced).collect()).map(Cow::Owned).map_err(|_| malformed("is not UTF-8"))
}

/// The parameters whose names share their first `offset` bytes, which end in a dot.
#[derive(Clone, Copy)]
struct Branch<'q> {
    pairs: &'q [Pair<'q>],
    offset: usize,
}

impl<'q> Branch<'q> {
    /// The branches below this one, by their next segment. A parameter that ends here has none.
    fn children(self) -> impl Iterator<Item = (Option<&'q str>, Self)> {
        let segment = move |(name, _): &'q Pair<'q>| {
            let rest = name.get(self.offset..)?;
            rest.get(..rest.bytes().position(|byte| byte == b'.').unwrap_or(rest.len()))
        };
        let mut rest = self.pairs;
        std::iter::from_fn(move || {
            let name = segment(rest.first()?);
            let pairs;
            (pairs, rest) = rest.split_at(1 + rest[1..].iter().take_while(|pair| segment(pair) == name).count());
            Some((name, Self { pairs, offset: self.offset + name.map_or(0, |name| name.len() + 1) }))
        })
    }

    fn names(self) -> impl Iterator<Item = String> {
        self.pairs.iter().map(|(name, _)| name.to_string())
    }

    fn mistyped(self, member: &Member, ty: Type) -> Fault {
        let (name, value) = self.pairs.last().map_or(("", ""), |(name, value)| (name, value));
        Fault::mistyped(member, name, value, ty)
    }

    fn is_blank(self) -> bool {
        self.pairs.iter().all(|(name, value)| name.len() < self.offset && value.is_empty())
    }

    fn structure(self, shape: &'static Shape, unknown: &mut Vec<String>) -> Result<Fields, Fault> {
        let mut given = Vec::new();
        for (name, branch) in self.children() {
            match shape.members.iter().find(|member| Some(member.query) == name) {
                Some(member) => given.push((member, branch.value(member, member.ty, unknown)?)),
                None if branch.is_blank() && name.is_none() => {}
                None => unknown.extend(branch.names()),
            }
        }
        Ok(Fields::new(shape, given))
    }

    fn value(self, member: &Member, ty: Type, unknown: &mut Vec<String>) -> Result<Value, Fault> {
        let own = self.pairs.last().filter(|(name, _)| name.len() < self.offset);
        match (ty, own) {
            (Type::Structure(shape), _) if own.is_none() || self.is_blank() => {
                self.structure(shape, unknown).map(Value::Structure)
            }
            (Type::Map(ty), _) if own.is_none() || self.is_blank() => self.map(member, *ty, unknown).map(Value::Map),
            (Type::List(_), Some(_)) if self.is_blank() => Ok(Value::List(Vec::new())),
            (Type::List(item), Some(_)) => Ok(Value::List(vec![self.value(member, *item, unknown)?])),
            (Type::List(item), None) => self.list(member, *item, unknown).map(Value::List),
            (_, Some((_, text))) => Value::parse(ty, text).ok_or_else(|| self.mistyped(member, ty)),
            (_, None) => Err(self.mistyped(member, ty)),
        }
    }

    /// An entry is `Name.entry.1.key` with `Name.entry.1.value`. SNS also calls them `Name` and `Value`.
    fn map(self, member: &Member, ty: Type, unknown: &mut Vec<String>) -> Result<BTreeMap<String, Value>, Fault> {
        let mut map = BTreeMap::new();
        let entries = self.children().filter(|(name, _)| name.is_some()).flat_map(|(_, entries)| entries.children());
        for (_, entry) in entries {
            let half = |names: [&str; 2]| {
                let found = entry.children().find(|(name, _)| name.is_some_and(|name| names.contains(&name)));
                found.map(|(_, half)| half).ok_or_else(|| entry.mistyped(member, member.ty))
            };
            if let Value::Text(key) = half(["key", "Name"])?.value(member, Type::Text, unknown)? {
                map.insert(key, half(["value", "Value"])?.value(member, ty, unknown)?);
            }
        }
        Ok(map)
    }

    /// Items are `Name.1` in ec2Query, and `Name.member.1` or `Name.Item.1` in awsQuery.
    fn list(self, member: &Member, item: Type, unknown: &mut Vec<String>) -> Result<Vec<Value>, Fault> {
        let mut branches = Vec::new();
        for (name, branch) in self.children() {
            if name == Some("member") || (name.is_some() && name == member.item) {
                branches.extend(branch.children());
            } else {
                branches.push((name, branch));
            }
        }
        let mut items = Vec::with_capacity(branches.len());
        for (index, branch) in branches {
            let index = index.and_then(|index| index.parse().ok()).filter(|&index: &usize| index <= limits::LIST_INDEX);
            let Some(index) = index else {
                let name = branch.names().next().unwrap_or_default();
                let limit = limits::LIST_INDEX;
                return Err(Fault::Malformed(format!("The parameter {name} needs a list index of at most {limit}")));
            };
            items.push((index, branch.value(member, item, unknown)?));
        }
        items.sort_by_key(|&(index, _)| index);
        Ok(items.into_iter().map(|(_, value)| value).collect())
    }
}
