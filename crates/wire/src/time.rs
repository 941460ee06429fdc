//! Instants, as AWS writes them.

use std::fmt;
use std::ops::Add;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use aws_smithy_types::DateTime;
use aws_smithy_types::date_time::Format;

/// An instant between the years 1 and 9999, to the millisecond.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp {
    millis: i64,
}

impl Timestamp {
    /// When everything that an account starts with was made: the first instant of 2024.
    pub const GENESIS: Self = Self::from_millis(1_704_067_200_000);

    const MIN_MILLIS: i64 = -62_135_596_800_000;
    const MAX_MILLIS: i64 = 253_402_300_799_999;

    /// The instant that many milliseconds after the Unix epoch, or the nearest that can be written down.
    pub const fn from_millis(millis: i64) -> Self {
        let millis = if millis < Self::MIN_MILLIS { Self::MIN_MILLIS } else { millis };
        Self { millis: if millis > Self::MAX_MILLIS { Self::MAX_MILLIS } else { millis } }
    }

    /// Like `parse`, but also with a space for the `T`, as RFC 3339 allows and Python writes it.
    pub fn parse_spaced(text: &str) -> Result<Self, NotATime> {
        text.replacen(' ', "T", 1).parse()
    }

    pub fn millis(self) -> i64 {
        self.millis
    }

    /// From `Thu, 01 Jan 2026 00:00:00 GMT`.
    pub fn from_http_date(text: &str) -> Option<Self> {
        DateTime::from_str(text, Format::HttpDate).ok().map(Self::from)
    }

    pub fn to_http_date(self) -> String {
        DateTime::from_secs(self.millis.div_euclid(1000)).fmt(Format::HttpDate).unwrap_or_default()
    }

    /// How long after `earlier` this is, or zero if it is not after it.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis((self.millis - earlier.millis).try_into().unwrap_or(0))
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        DateTime::from(time).into()
    }
}

impl From<DateTime> for Timestamp {
    fn from(time: DateTime) -> Self {
        Self::from_millis(time.secs().saturating_mul(1000).saturating_add(i64::from(time.subsec_nanos() / 1_000_000)))
    }
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self::from_millis(self.millis.saturating_add(duration.as_millis().try_into().unwrap_or(i64::MAX)))
    }
}

/// RFC 3339, in UTC and with milliseconds, as AWS writes it.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match u64::try_from(self.millis) {
            Ok(millis) => {
                humantime::format_rfc3339_millis(SystemTime::UNIX_EPOCH + Duration::from_millis(millis)).fmt(f)
            }
            // Slower, but it knows the years before 1970.
            Err(_) => f.write_str(&DateTime::from_millis(self.millis).fmt(Format::DateTime).map_err(|_| fmt::Error)?),
        }
    }
}

impl fmt::Debug for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl serde::Serialize for Timestamp {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Timestamp {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("not a time such as 2026-01-31T12:00:00Z")]
pub struct NotATime;

impl FromStr for Timestamp {
    type Err = NotATime;

    fn from_str(text: &str) -> Result<Self, NotATime> {
        DateTime::from_str(text, Format::DateTimeWithOffset).map(Self::from).map_err(|_| NotATime)
    }
}
