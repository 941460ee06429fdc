//! The daily and weekly windows in which AWS takes backups and does maintenance.

const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
pub const DAY: u32 = 24 * 60;
pub const WEEK: u32 = 7 * DAY;

/// A span of minutes that comes round every `PERIOD`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window<const PERIOD: u32> {
    pub start: u32,
    pub length: u32,
}

impl<const PERIOD: u32> Window<PERIOD> {
    pub fn parse(text: &str) -> Option<Self> {
        let (start, end) = text.split_once('-')?;
        let (start, end) = (Self::minute(start)?, Self::minute(end)?);
        Some(Self { start, length: (end + PERIOD - start) % PERIOD })
    }

    fn minute(text: &str) -> Option<u32> {
        let (day, time) = if PERIOD == WEEK { text.split_once(':')? } else { (DAYS[0], text) };
        let day = (0..).zip(DAYS).find(|(_, name)| name.eq_ignore_ascii_case(day))?.0;
        let number =
            |digits: &str, limit| digits.parse::<u32>().ok().filter(|&number| digits.len() == 2 && number < limit);
        let (hours, minutes) = time.split_once(':')?;
        Some(day * DAY + number(hours, 24)? * 60 + number(minutes, 60)?)
    }

    pub fn shown(self) -> Option<String> {
        let time = |minute: u32| {
            let day = if PERIOD == WEEK { format!("{}:", DAYS[(minute / DAY % 7) as usize]) } else { String::new() };
            format!("{day}{:02}:{:02}", minute % DAY / 60, minute % 60)
        };
        Some(format!("{}-{}", time(self.start), time(self.start + self.length)))
    }

    /// Whether the two ever share a minute, given that one of them is daily.
    pub fn overlaps<const OTHER: u32>(self, other: Window<OTHER>) -> bool {
        let distance = |from: u32, to: u32| (to % DAY + DAY - from % DAY) % DAY;
        distance(self.start, other.start) < self.length || distance(other.start, self.start) < other.length
    }

    /// This one, or else one as long right after the other.
    pub fn avoiding<const OTHER: u32>(self, other: Option<Window<OTHER>>) -> Self {
        let in_the_way = other.filter(|&other| self.overlaps(other));
        in_the_way.map_or(self, |other| Self { start: (other.start + other.length) % DAY, ..self })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_overlap_across_midnight_and_the_end_of_the_week() {
        let overlap = |backup, maintenance| {
            Window::<DAY>::parse(backup).unwrap().overlaps(Window::<WEEK>::parse(maintenance).unwrap())
        };
        assert!(overlap("23:45-00:15", "wed:00:00-wed:00:30"));
        assert!(overlap("00:00-00:30", "sun:23:50-mon:00:20"));
        assert!(!overlap("03:00-06:00", "Mon:00:00-Mon:03:00"));
    }
}
