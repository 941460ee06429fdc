//! Checks the calls of functions. The engine would find an unknown one only when it is reached, and would follow a
//! recursive one until the stack overflows.

use std::collections::BTreeMap;

use regorus::unstable::{BUILTINS, Lexer, Module, Ref, Rule, RuleHead, Span, Token, TokenKind};

use crate::Error;

/// Words that may stand before a parenthesis without being among the engine's functions.
const SYNTAX: [&str; 9] = ["as", "else", "every", "if", "in", "not", "print", "set", "some"];
/// How many functions deep a call may go.
const DEEPEST: usize = 32;

/// A dotted name before a parenthesis.
struct Call {
    name: String,
    span: Span,
}

/// What each function calls, by their whole paths.
type Graph = BTreeMap<String, Vec<Call>>;

pub fn check(modules: &[Ref<Module>]) -> Result<(), Error> {
    let mut graph = Graph::new();
    for module in modules {
        graph.extend(module.policy.iter().filter_map(|rule| Some((path(module, head(rule)?.text()), Vec::new()))));
    }
    for module in modules {
        for call in calls(module)? {
            let rule = module.policy.iter().rfind(|rule| rule.span().start <= call.span.start);
            let caller = rule.and_then(|rule| head(rule));
            let callee = path(module, &call.name);
            if !graph.contains_key(&callee) {
                ensure_built_in(&call)?;
            } else if let Some(caller) = caller.filter(|caller| !is_head(caller, &call)) {
                graph.entry(path(module, caller.text())).or_default().push(Call { name: callee, ..call });
            }
        }
    }
    let mut depths = BTreeMap::new();
    for function in graph.keys() {
        depth(&graph, function, &mut Vec::new(), &mut depths)?;
    }
    Ok(())
}

/// The name of a function, where it is defined.
fn head(rule: &Rule) -> Option<&Span> {
    match rule {
        Rule::Spec { head: RuleHead::Func { refr, .. }, .. } => Some(refr.span()),
        Rule::Default { refr, args, .. } if !args.is_empty() => Some(refr.span()),
        _ => None,
    }
}

fn is_head(head: &Span, call: &Call) -> bool {
    (head.start..head.end).contains(&call.span.start)
}

/// The whole path of a name that a module uses.
fn path(module: &Module, name: &str) -> String {
    let first = name.split('.').next().unwrap_or_default();
    let imported = module.imports.iter().find_map(|import| {
        let path = import.refr.span().text();
        let alias = import.r#as.as_ref().map_or(path.rsplit('.').next()?, Span::text);
        (alias == first && path.starts_with("data.")).then_some(path)
    });
    match imported {
        Some(path) => format!("{path}{}", &name[first.len()..]),
        None if first == "data" => name.to_owned(),
        None => format!("data.{}.{name}", module.package.refr.span().text()),
    }
}

fn calls(module: &Module) -> Result<Vec<Call>, Error> {
    let mut lexer = Lexer::new(&module.package.span.source);
    let mut calls = Vec::new();
    let mut open: Option<Call> = None;
    loop {
        let Token(kind, span) = lexer.next_token().map_err(|error| Error::of_engine(&error))?;
        let before = open.take().filter(|call| call.span.end == span.start);
        match (kind, span.text(), before) {
            (TokenKind::Eof, ..) => return Ok(calls),
            (TokenKind::Symbol, "(", before) => calls.extend(before),
            (TokenKind::Ident, text, Some(before)) | (TokenKind::Symbol, text @ ".", Some(before)) => {
                open = Some(Call { name: before.name + text, span: Span { end: span.end, ..before.span } });
            }
            (TokenKind::Ident, text, None) => open = Some(Call { name: text.into(), span: span.clone() }),
            _ => {}
        }
    }
}

fn ensure_built_in(Call { name, span }: &Call) -> Result<(), Error> {
    if BUILTINS.contains_key(name.as_str()) || SYNTAX.contains(&name.as_str()) {
        return Ok(());
    }
    let is_networked = ["http.send", "net.lookup_ip_addr"].contains(&name.as_str());
    let why = if is_networked { ": a policy has no access to the network" } else { "" };
    Err(Error::at(span, format!("there is no function {name}{why}")))
}

/// How many functions deep a call of this one goes.
fn depth<'a>(
    graph: &'a Graph,
    function: &'a str,
    callers: &mut Vec<&'a str>,
    known: &mut BTreeMap<&'a str, usize>,
) -> Result<usize, Error> {
    if let Some(&depth) = known.get(function) {
        return Ok(depth);
    }
    callers.push(function);
    let mut deepest = 1;
    for Call { name, span } in &graph[function] {
        if callers.contains(&name.as_str()) {
            return Err(Error::at(span, format!("{name} calls itself, which Rego does not allow")));
        }
        if callers.len() == DEEPEST || callers.len() + depth(graph, name, callers, known)? > DEEPEST {
            return Err(Error::at(span, format!("the calls go more than {DEEPEST} functions deep")));
        }
        deepest = deepest.max(1 + known[name.as_str()]);
    }
    callers.pop();
    known.insert(function, deepest);
    Ok(deepest)
}
