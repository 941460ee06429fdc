//! Times, as nanoseconds since 1970. The zones are built in, and `Local` is UTC.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};

use super::numbers::multiply;
use super::{Builtin, Call, Outcome, builtin, layout};
use crate::error::{Error, Fault};
use crate::value::{Number, Value};

pub const ALL: &[Builtin] = &[
    builtin("time.now_ns", 0, |call| nanoseconds(*call.services.now.get_or_init(Timestamp::now))),
    builtin("time.parse_ns", 2, |call| parse(call, call.text(0)?, 1)),
    builtin("time.parse_rfc3339_ns", 1, |call| parse(call, "RFC3339", 0)),
    builtin("time.parse_duration_ns", 1, parse_duration),
    builtin("time.format", 1, format),
    builtin("time.date", 1, |call| Ok(Value::array(fields(moment(call, 0)?.datetime())[..3].to_vec()))),
    builtin("time.clock", 1, |call| Ok(Value::array(fields(moment(call, 0)?.datetime())[3..].to_vec()))),
    builtin("time.weekday", 1, |call| Ok(moment(call, 0)?.strftime("%A").to_string().into())),
    builtin("time.add_date", 4, add_date),
    builtin("time.diff", 2, diff),
];

const LONGEST_LAYOUT: usize = 1000;
const SECOND: i128 = 1_000_000_000;
const UNITS: [(&str, i128); 8] = [
    ("ns", 1),
    ("us", 1000),
    ("µs", 1000),
    ("μs", 1000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3600 * SECOND),
];

/// OPA has no time that 64 bits do not hold.
fn within_range(nanoseconds: i128) -> Outcome {
    i64::try_from(nanoseconds).map(|_| nanoseconds.into()).map_err(|_| Fault::Undefined)
}

fn nanoseconds(time: Timestamp) -> Outcome {
    within_range(time.as_nanosecond())
}

/// From nanoseconds, or from an array of those and a zone.
fn moment(call: &Call, index: u8) -> Outcome<ZonedDateTime> {
    call.operand(index, "nanoseconds, or an array of those and a time zone", |operand| {
        let parts = operand.as_array().unwrap_or(std::slice::from_ref(operand));
        let nanoseconds = i64::try_from(parts.first()?.as_number()?.as_integer()?).ok()?;
        let zone = match parts.get(1).map_or(Some(""), Value::as_str)? {
            "" | "Local" => TimeZone::UTC,
            name => TimeZone::get(name).ok()?,
        };
        Some(Timestamp::from_nanosecond(nanoseconds.into()).ok()?.to_zoned_datetime(zone))
    })
}

/// From the year to the second.
fn fields(time: DateTime) -> [i128; 6] {
    let [month, day, hour, minute, second] = [time.month(), time.day(), time.hour(), time.minute(), time.second()];
    [time.year().into(), month.into(), day.into(), hour.into(), minute.into(), second.into()]
}

fn bounded(layout: &str) -> Outcome<&str> {
    let too_long = || Error::new(format_args!("a layout of times is over the limit of {LONGEST_LAYOUT} bytes"));
    if layout.len() > LONGEST_LAYOUT { Err(too_long().into()) } else { Ok(layout) }
}

/// Of the operand at this index.
fn parse(call: &Call, layout: &str, index: u8) -> Outcome {
    let layout = bounded(layout)?;
    nanoseconds(call.operand(index, "a time in its layout", |text| layout::parse(layout, text.as_str()?))?)
}

fn format(call: &Call) -> Outcome {
    let layout = call.value(0).get(&2_usize.into()).map_or(Some(""), Value::as_str).ok_or(Fault::Undefined)?;
    Ok(layout::format(if layout.is_empty() { "RFC3339Nano" } else { bounded(layout)? }, &moment(call, 0)?)?.into())
}

/// Such as `-1h30m`.
fn parse_duration(call: &Call) -> Outcome {
    const UNFIT: Fault = Fault::Unfit { index: 0, wanted: "a duration in hours or less, such as 1h30m" };
    let text = call.text(0)?;
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Ok(Number::ZERO.into());
    }
    let is_of_amount = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0_i128;
    loop {
        let (amount, after) = rest.split_at(rest.find(|c| !is_of_amount(c)).ok_or(UNFIT)?);
        let (unit, after) = after.split_at(after.find(is_of_amount).unwrap_or(after.len()));
        let (_, scale) = UNITS.into_iter().find(|(name, _)| *name == unit).ok_or(UNFIT)?;
        let part = multiply(Number::parse(amount).ok_or(UNFIT)??, Number::Integer(scale))?;
        total = total.saturating_add(part.as_integer().unwrap_or(part.as_float() as i128));
        rest = after;
        if rest.is_empty() {
            return within_range(if text.starts_with('-') { -total } else { total });
        }
    }
}

/// A day that the month does not have runs into the next, as in Go.
fn add_date(call: &Call) -> Outcome {
    let start = moment(call, 0)?;
    let [years, months, days] = [call.integer(1)?, call.integer(2)?, call.integer(3)?].map(i32::try_from);
    let shifted = || {
        let months = Span::new().try_months(i64::from(years.ok()?) * 12 + i64::from(months.ok()?)).ok()?;
        let days = Span::new().try_days(i64::from(days.ok()?) + i64::from(start.day() - 1)).ok()?;
        let date: Date = start.date().first_of_month().checked_add(months).ok()?.checked_add(days).ok()?;
        start.time_zone().to_timestamp(date.to_datetime(start.time())).ok()
    };
    nanoseconds(shifted().ok_or(Fault::Undefined)?)
}

/// Field by field, in the zone of the first. A borrowed month is as long as the earlier time's.
fn diff(call: &Call) -> Outcome {
    let first = moment(call, 0)?;
    let second = moment(call, 1)?.with_time_zone(first.time_zone().clone());
    let (earlier, later) = if first <= second { (first, second) } else { (second, first) };
    let (from, to) = (fields(earlier.datetime()), fields(later.datetime()));
    let mut difference: [i128; 6] = std::array::from_fn(|index| to[index] - from[index]);
    let sizes = [0, 12, earlier.days_in_month().into(), 24, 60, 60];
    for index in (1..6).rev() {
        if difference[index] < 0 {
            difference[index] += sizes[index];
            difference[index - 1] -= 1;
        }
    }
    Ok(Value::array(difference))
}
