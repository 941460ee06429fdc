//! A server that dies while it writes leaves the start of a line at the end of its recording.

use serde::de::IgnoredAny;

use super::Lines;
use crate::text::count_line_breaks;

/// The file without a last line that was cut short.
pub fn without_torn_line(bytes: &[u8]) -> &[u8] {
    let start = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let (whole, last) = bytes.split_at(start);
    let is_unfinished = |text: &[u8]| serde_json::from_slice::<IgnoredAny>(text).is_err_and(|error| error.is_eof());
    // A number that ends in its sign, point or `e` is an error of its own, until a digit follows.
    if !(last.starts_with(b"{") && (is_unfinished(last) || is_unfinished(&[last, b"0"].concat()))) {
        return bytes;
    }
    tracing::warn!("dropped line {} of the recording, which was cut short", count_line_breaks(whole) + 1);
    whole
}

/// Like [`without_torn_line`], for a file that starts as the recorder's do. In any other, such a line is a typo to refuse.
pub fn without_torn_line_of_recorder(bytes: &[u8]) -> &[u8] {
    let is_recorders = bytes.iter().zip(Lines::with_header().as_bytes()).all(|(own, header)| own == header);
    if is_recorders { without_torn_line(bytes) } else { bytes }
}
