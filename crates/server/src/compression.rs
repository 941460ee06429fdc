//! Compresses replies to Go's HTTP client, so that the AWS SDK for Go cannot lose them.
//!
//! That SDK closes a request's body as soon as the reply's head arrives. A server on the same machine can answer before
//! Go has finished with the body. Go then closes the connection, and keeps only what its first read has brought. The SDK
//! fails the call, or sends it again, and a second create is refused because the first has succeeded. Compressed, nearly
//! every reply fits into that first read.

use std::io::{self, Read};
use std::ops::RangeInclusive;

use flate2::Compression;
use flate2::bufread::GzEncoder;
use hyper::Response;
use hyper::header::{ACCEPT_ENCODING, CONTENT_ENCODING, HeaderValue};
use hyper::http::request::Parts;
use mocklord_wire::content::Content;

const GZIP: HeaderValue = HeaderValue::from_static("gzip");

/// Go's first read takes up to 4 KiB. A smaller body fits into it as it is, beside its head, and a larger one would not
/// fit even if it were compressed.
const SIZES: RangeInclusive<usize> = 3 * 1024..=256 * 1024;

/// A `GET` has no body for the SDK to close, so an S3 object always comes as it was stored.
pub fn compress(request: &Parts, reply: &mut Response<Content>) {
    let Some(body) = reply.body().in_memory().filter(|body| SIZES.contains(&body.len())) else { return };
    if request.method.is_safe() || request.headers.get(ACCEPT_ENCODING) != Some(&GZIP) {
        return;
    }
    if let Ok(compressed) = gzip(body) {
        *reply.body_mut() = compressed.into();
        reply.headers_mut().insert(CONTENT_ENCODING, GZIP);
    }
}

fn gzip(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut compressed = Vec::new();
    GzEncoder::new(bytes, Compression::default()).read_to_end(&mut compressed)?;
    Ok(compressed)
}
