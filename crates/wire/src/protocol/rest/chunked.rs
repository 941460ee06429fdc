//! `aws-chunked`, in which SDKs stream an object with its signatures or its checksum.

use http::{HeaderMap, HeaderName, HeaderValue};

pub fn is_chunked(headers: &HeaderMap) -> bool {
    headers.get("x-amz-content-sha256").is_some_and(|value| value.as_bytes().starts_with(b"STREAMING-"))
}

/// The headers and the body that the request would have had in one piece.
pub fn join(headers: &HeaderMap, mut rest: &[u8]) -> Option<(HeaderMap, Vec<u8>)> {
    let mut body = Vec::with_capacity(rest.len());
    loop {
        let (line, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
        let size = str::from_utf8(line).ok()?.split([';', '\r']).next()?;
        let (chunk, after) = after.split_at_checked(usize::from_str_radix(size, 16).ok()?)?;
        body.extend(chunk);
        rest = after.strip_prefix(b"\r\n").unwrap_or(after);
        if chunk.is_empty() {
            break;
        }
    }
    let mut headers = headers.clone();
    for (name, value) in str::from_utf8(rest).ok()?.lines().filter_map(|line| line.split_once(':')) {
        headers.insert(HeaderName::try_from(name).ok()?, HeaderValue::from_str(value.trim()).ok()?);
    }
    if let Some(encodings) = headers.remove(http::header::CONTENT_ENCODING) {
        let others = encodings.to_str().ok()?.split(',').map(str::trim).filter(|&encoding| encoding != "aws-chunked");
        for encoding in others {
            headers.append(http::header::CONTENT_ENCODING, encoding.parse().ok()?);
        }
    }
    Some((headers, body))
}
