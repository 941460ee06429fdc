//! Go's layouts of times, which show how `Mon Jan 2 15:04:05 MST 2006` would be written.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;
use jiff::{Timestamp, ZonedDateTime};

use crate::budget::Text;
use crate::error::Result;

const NAMED: [(&str, &str); 10] = [
    ("ANSIC", "Mon Jan _2 15:04:05 2006"),
    ("UnixDate", "Mon Jan _2 15:04:05 MST 2006"),
    ("RubyDate", "Mon Jan 02 15:04:05 -0700 2006"),
    ("RFC822", "02 Jan 06 15:04 MST"),
    ("RFC822Z", "02 Jan 06 15:04 -0700"),
    ("RFC850", "Monday, 02-Jan-06 15:04:05 MST"),
    ("RFC1123", "Mon, 02 Jan 2006 15:04:05 MST"),
    ("RFC1123Z", "Mon, 02 Jan 2006 15:04:05 -0700"),
    ("RFC3339", "2006-01-02T15:04:05Z07:00"),
    ("RFC3339Nano", "2006-01-02T15:04:05.999999999Z07:00"),
];

/// Each with its `strftime` directive and the digits that it needs at least. Of two that start alike, the longer is first.
const FIELDS: [(&str, &str, usize); 23] = [
    ("January", "%B", 0),
    ("Jan", "%b", 0),
    ("Monday", "%A", 0),
    ("Mon", "%a", 0),
    ("2006", "%Y", 4),
    ("_2006", "_%Y", 0),
    ("002", "%j", 3),
    ("__2", "%_j", 0),
    ("01", "%m", 2),
    ("02", "%d", 2),
    ("03", "%I", 2),
    ("04", "%M", 2),
    ("05", "%S", 2),
    ("06", "%y", 2),
    ("15", "%H", 1),
    ("_2", "%e", 0),
    ("1", "%-m", 1),
    ("2", "%-d", 1),
    ("3", "%-I", 1),
    ("4", "%-M", 1),
    ("5", "%-S", 1),
    ("PM", "%p", 0),
    ("pm", "%P", 0),
];
const OFFSETS: [&str; 5] = ["070000", "07:00:00", "0700", "07:00", "07"];

#[derive(Clone, Copy)]
enum Piece<'a> {
    Literal(&'a str),
    Field {
        directive: &'static str,
        digits: usize,
    },
    /// Such as `.000`, or `.999` for one without its last zeros.
    Fraction(&'a str),
    ZoneName,
    Offset {
        may_be_z: bool,
        form: &'static str,
    },
}

fn pieces(layout: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = NAMED.iter().find(|(name, _)| *name == layout).map_or(layout, |(_, layout)| layout);
    std::iter::from_fn(move || {
        let (piece, length) = first_piece(rest)?;
        rest = &rest[length..];
        Some(piece)
    })
}

/// With its length.
fn first_piece(layout: &str) -> Option<(Piece<'_>, usize)> {
    let (first, after) = layout.split_at(layout.chars().next()?.len_utf8());
    let digits = &after[..if let "." | "," = first { leading_digits(after) } else { 0 }];
    let is_all = |digit| !digits.is_empty() && digits.bytes().all(|it| it == digit);
    // `Month` and `Janet` are words, and no fields.
    let is_word = |shown, after: &str| matches!(shown, "Jan" | "Mon") && after.starts_with(char::is_lowercase);
    let field =
        FIELDS.iter().find(|(shown, ..)| layout.strip_prefix(shown).is_some_and(|after| !is_word(*shown, after)));
    Some(if let Some(&(shown, directive, digits)) = field {
        (Piece::Field { directive, digits }, shown.len())
    } else if let Some(form) = OFFSETS.into_iter().find(|form| matches!(first, "Z" | "-") && after.starts_with(form)) {
        (Piece::Offset { may_be_z: first == "Z", form }, 1 + form.len())
    } else if is_all(b'0') || is_all(b'9') {
        (Piece::Fraction(&layout[..=digits.len()]), 1 + digits.len())
    } else if layout.starts_with("MST") {
        (Piece::ZoneName, 3)
    } else {
        (Piece::Literal(first), first.len())
    })
}

fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

pub fn format(layout: &str, time: &ZonedDateTime) -> Result<Text> {
    let mut text = Text::default();
    for piece in pieces(layout) {
        match piece {
            Piece::Literal(literal) => text.push(literal),
            Piece::Field { directive, .. } => text.push(time.strftime(directive)),
            Piece::ZoneName => text.push(time.strftime("%Z")),
            Piece::Offset { may_be_z: true, .. } if time.offset() == Offset::UTC => text.push('Z'),
            Piece::Offset { form, .. } => {
                let full = time.strftime("%::z").to_string();
                let full = if form.contains(':') { full } else { full.replace(':', "") };
                text.push(&full[..=form.len()])
            }
            Piece::Fraction(form) => {
                let full = format!("{}{:09}", &form[..1], time.subsec_nanosecond());
                let cut = &full[..form.len().min(full.len())];
                text.push(if form.ends_with('9') { cut.trim_end_matches(['0', '.', ',']) } else { cut })
            }
        }?;
    }
    Ok(text)
}

pub fn parse(layout: &str, text: &str) -> Option<Timestamp> {
    let mut reader = Reader { rest: text, directives: String::new(), fields: String::new(), nanosecond: 0, offset: 0 };
    let mut pieces = pieces(layout).peekable();
    while let Some(piece) = pieces.next() {
        reader.read(piece)?;
        // Seconds may have a fraction that the layout does not show.
        let is_second = matches!(piece, Piece::Field { directive: "%S" | "%-S", .. });
        if is_second && !matches!(pieces.peek(), Some(Piece::Fraction(_))) {
            reader.fraction();
        }
    }
    reader.finish()
}

struct Reader<'a> {
    rest: &'a str,
    /// Those of the fields so far, and the text of each, for jiff to read at once.
    directives: String,
    fields: String,
    nanosecond: i32,
    /// In seconds.
    offset: i32,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    fn read(&mut self, piece: Piece) -> Option<()> {
        match piece {
            Piece::Literal(" ") => self.rest = self.rest.strip_prefix(' ')?.trim_start_matches(' '),
            Piece::Literal(literal) => self.rest = self.rest.strip_prefix(literal)?,
            Piece::Field { directive, digits } => {
                let (_, length) = BrokenDownTime::parse_prefix(directive, self.rest).ok()?;
                let field = self.take(length).filter(|field| leading_digits(field) >= digits)?;
                if directive == "%S" && field == "60" {
                    return None;
                }
                self.directives += &format!("{directive}|");
                self.fields += &format!("{field}|");
            }
            Piece::Fraction(form) => {
                let length = self.fraction();
                (form.ends_with('9') || length == form.len()).then_some(())?;
            }
            // Go knows no offset for an abbreviation.
            Piece::ZoneName => {
                let length = self.rest.bytes().take_while(u8::is_ascii_uppercase).count();
                self.take(length).filter(|name| (3..=5).contains(&name.len()))?;
            }
            Piece::Offset { may_be_z: true, .. } if self.rest.starts_with('Z') => self.rest = &self.rest[1..],
            Piece::Offset { form, .. } => self.offset = offset(self.take(1 + form.len())?, form)?,
        }
        Some(())
    }

    /// Takes one if it is next, and gives its length.
    fn fraction(&mut self) -> usize {
        let Some(after) = self.rest.strip_prefix(['.', ',']).filter(|after| leading_digits(after) > 0) else {
            return 0;
        };
        let (digits, rest) = after.split_at(leading_digits(after));
        self.nanosecond = format!("{digits:0<9.9}").parse().unwrap_or(0);
        self.rest = rest;
        1 + digits.len()
    }

    fn finish(self) -> Option<Timestamp> {
        let read = BrokenDownTime::parse(&self.directives, &self.fields).ok().filter(|_| self.rest.is_empty())?;
        let date = match read.day_of_year() {
            Some(_) => read.to_date(),
            None => Date::new(read.year()?, read.month().unwrap_or(1), read.day().unwrap_or(1)),
        };
        let [hour, minute, second] = [read.hour(), read.minute(), read.second()].map(Option::unwrap_or_default);
        let time = Time::new(hour, minute, second, self.nanosecond).ok()?;
        Offset::from_seconds(self.offset).ok()?.to_timestamp(date.ok()?.to_datetime(time)).ok()
    }
}

/// The seconds of a text such as `-05:30`.
fn offset(text: &str, form: &str) -> Option<i32> {
    let digits = text.strip_prefix(['+', '-'])?;
    let fits = |(c, shown): (char, char)| if shown == ':' { c == ':' } else { c.is_ascii_digit() };
    let digits = digits.chars().zip(form.chars()).all(fits).then(|| digits.replace(':', ""))?;
    let number: i32 = format!("{digits:0<6}").parse().ok()?;
    let seconds = number / 10_000 * 3600 + number / 100 % 100 * 60 + number % 100;
    Some(if text.starts_with('-') { -seconds } else { seconds })
}
