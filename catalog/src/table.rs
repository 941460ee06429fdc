//! Binary search over embedded text.
//!
//! A table is a header of `#` lines, then lines of tab-separated fields in byte order. The leading fields are the key.
//! `-` is an empty field, and a list is separated by spaces.

use std::str::{FromStr, Split};

use mocklord_wire::time::Timestamp;
use serde::Deserialize;

/// Embeds a file under `catalog/`, together with a test that it can be searched.
macro_rules! table {
    ($name:ident = $path:literal) => {
        static $name: $crate::table::Table =
            $crate::table::Table(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)));

        #[cfg(test)]
        #[allow(non_snake_case)]
        mod $name {
            #[test]
            fn is_well_formed() {
                super::$name.assert_well_formed();
            }
        }
    };
}
pub(crate) use table;

pub struct Table(pub &'static str);

impl Table {
    pub fn all(&self) -> impl Iterator<Item = Row> + use<> {
        self.body().lines().map(Row::new)
    }

    /// The rows whose leading fields are `key`, without those fields.
    pub fn rows(&self, key: &[&str]) -> impl Iterator<Item = Row> + use<> {
        self.rows_starting(key, "")
    }

    pub fn row(&self, key: &[&str]) -> Option<Row> {
        self.rows(key).next()
    }

    /// As [`Self::rows`], but only those whose next field begins with `start`.
    pub fn rows_starting(&self, key: &[&str], start: &str) -> impl Iterator<Item = Row> + use<> {
        let mut prefix: String = key.iter().flat_map(|field| [field, "\t"]).collect();
        let key_length = prefix.len();
        prefix.push_str(start);
        // A tab in a caller's key would match across fields.
        let text = if prefix.matches('\t').count() == key.len() { self.lines_from(&prefix) } else { "" };
        text.lines().take_while(move |line| line.starts_with(&prefix)).map(move |line| Row::new(&line[key_length..]))
    }

    /// The text from the first line that does not sort before `prefix`.
    fn lines_from(&self, prefix: &str) -> &'static str {
        let text = self.body();
        let (mut low, mut high) = (0, text.len());
        while low < high {
            let middle = text.floor_char_boundary(low.midpoint(high));
            let start = text[..middle].rfind('\n').map_or(0, |newline| newline + 1);
            if &text[start..] < prefix {
                low = text[middle..].find('\n').map_or(text.len(), |newline| middle + newline + 1);
            } else {
                high = start;
            }
        }
        &text[low..]
    }

    fn body(&self) -> &'static str {
        let mut text = self.0;
        while text.starts_with('#') {
            text = text.split_once('\n').map_or("", |(_, rest)| rest);
        }
        text
    }

    #[cfg(test)]
    pub fn assert_well_formed(&self) {
        let columns = self.0.lines().take_while(|line| line.starts_with('#')).last().unwrap().split('\t').count();
        let mut previous = "";
        for line in self.body().lines() {
            assert!(previous < line, "out of order: {line}");
            assert_eq!(line.split('\t').count(), columns, "wrong number of fields: {line}");
            previous = line;
        }
    }
}

/// The fields of a line. Each method takes the next one.
#[derive(Clone)]
pub struct Row(Split<'static, char>);

impl Row {
    fn new(line: &'static str) -> Self {
        Self(line.split('\t'))
    }

    pub fn skip(&mut self) -> &mut Self {
        self.0.next();
        self
    }

    pub fn optional(&mut self) -> Option<&'static str> {
        self.0.next().filter(|field| *field != "-")
    }

    pub fn text(&mut self) -> &'static str {
        self.optional().unwrap_or_default()
    }

    pub fn list(&mut self) -> impl Iterator<Item = &'static str> + use<> {
        self.text().split_ascii_whitespace()
    }

    pub fn parse<T: FromStr>(&mut self) -> Option<T> {
        self.optional()?.parse().ok()
    }

    /// The start of a day such as `2026-12-02`.
    pub fn day(&mut self) -> Option<Timestamp> {
        format!("{}T00:00:00Z", self.optional()?).parse().ok()
    }

    pub fn json<T: Deserialize<'static>>(&mut self) -> Option<T> {
        serde_json::from_str(self.optional()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: Table = Table("# key\tvalue\na\t1\nab\t2\nab\t3\nb\t-\né\t€€€€\n");

    fn values(key: &str) -> Vec<&'static str> {
        TABLE.rows(&[key]).map(|mut row| row.text()).collect()
    }

    #[test]
    fn finds_whole_keys() {
        assert_eq!(values("a"), ["1"]);
        assert_eq!(values("ab"), ["2", "3"]);
        assert_eq!(values("b"), [""]);
        assert_eq!(values("é"), ["€€€€"]);
    }

    #[test]
    fn finds_nothing_for_other_keys() {
        for key in ["", "# key", "aa", "c", "ü", "ab\t2", "1\nab"] {
            assert!(values(key).is_empty(), "{key:?}");
        }
    }

    #[test]
    fn finds_by_the_start_of_a_field() {
        assert_eq!(TABLE.rows_starting(&[], "a").count(), 3);
        assert_eq!(TABLE.rows_starting(&["ab"], "3").count(), 1);
    }
}
