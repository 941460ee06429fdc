//! What the small languages inside strings share: literals and brackets.

/// An expression, parted into its literals and the rest.
#[derive(Debug)]
pub struct Expression<'a> {
    /// The text with a space in place of each literal.
    pub code: String,
    /// Each with the character that encloses it.
    pub literals: Vec<(char, &'a str)>,
}

impl<'a> Expression<'a> {
    /// A literal lies between two of the same quote, and a backslash escapes within it. None if one is left open.
    pub fn parse(mut text: &'a str, quotes: &[char]) -> Option<Self> {
        let mut expression = Self { code: String::new(), literals: Vec::new() };
        while let Some((start, quote)) = text.char_indices().find(|(_, c)| quotes.contains(c)) {
            let (literal, rest) = up_to(&text[start + quote.len_utf8()..], quote)?;
            expression.code.extend([&text[..start], " "]);
            expression.literals.push((quote, literal));
            text = rest;
        }
        expression.code.push_str(text);
        Some(expression)
    }

    /// Whether each bracket is closed by one of its kind.
    pub fn is_balanced(&self) -> bool {
        let mut expected = Vec::new();
        for c in self.code.chars() {
            match c {
                '(' => expected.push(')'),
                '[' => expected.push(']'),
                '{' => expected.push('}'),
                ')' | ']' | '}' if expected.pop() != Some(c) => return false,
                _ => {}
            }
        }
        expected.is_empty()
    }

    /// The runs of letters, digits and underscores.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
    }
}

fn up_to(text: &str, quote: char) -> Option<(&str, &str)> {
    let mut is_escaped = false;
    text.split_once(|c| {
        let is_end = c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_end
    })
}

#[cfg(test)]
mod tests {
    use super::Expression;

    #[test]
    fn a_literal_hides_its_brackets_and_its_words() {
        let expression = Expression::parse(r#"F(a, "b\") c", '"')"#, &['"', '\'']).unwrap();
        assert_eq!(expression.literals, [('"', r#"b\") c"#), ('\'', "\"")]);
        assert_eq!(Vec::from_iter(expression.words()), ["F", "a"]);
        assert!(expression.is_balanced());
        assert!(!Expression::parse("(a]", &[]).unwrap().is_balanced());
        assert!(Expression::parse("'a", &['\'']).is_none());
    }
}
