//! ETags and checksums.

use aws_smithy_types::base64;
use crc::{CRC_32_ISCSI, CRC_32_ISO_HDLC, CRC_64_NVME, Crc};
use md5::{Digest, Md5};

use crate::api::ChecksumAlgorithm::{self, Crc32, Crc32c, Crc64nvme, Sha1, Sha256};
use crate::api::ChecksumType;
use crate::prelude::*;

const ALGORITHMS: [ChecksumAlgorithm; 5] = [Crc32, Crc32c, Crc64nvme, Sha1, Sha256];

/// Moves the checksums from one shape to another.
macro_rules! with_checksums {
    ($to:expr, $from:expr) => {{
        let mut to = $to;
        to.checksum_crc32.clone_from(&$from.checksum_crc32);
        to.checksum_crc32c.clone_from(&$from.checksum_crc32c);
        to.checksum_crc64nvme.clone_from(&$from.checksum_crc64nvme);
        to.checksum_sha1.clone_from(&$from.checksum_sha1);
        to.checksum_sha256.clone_from(&$from.checksum_sha256);
        to
    }};
}

pub(super) use with_checksums;

pub fn etag(body: &[u8]) -> String {
    format!("\"{:x}\"", Md5::digest(body))
}

pub fn multipart_etag(parts: &[&[u8]]) -> String {
    let digests: Vec<u8> = parts.iter().flat_map(Md5::digest).collect();
    format!("\"{:x}-{}\"", Md5::digest(digests), parts.len())
}

fn digest(algorithm: &ChecksumAlgorithm, body: &[u8]) -> Vec<u8> {
    match algorithm {
        Crc32 => Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(body).to_be_bytes().into(),
        Crc32c => Crc::<u32>::new(&CRC_32_ISCSI).checksum(body).to_be_bytes().into(),
        Sha1 => sha1::Sha1::digest(body).to_vec(),
        Sha256 => sha2::Sha256::digest(body).to_vec(),
        _ => Crc::<u64>::new(&CRC_64_NVME).checksum(body).to_be_bytes().into(),
    }
}

/// An algorithm that is not built gets S3's default, CRC-64.
fn slot<'a>(checksum: &'a mut api::Checksum, algorithm: &ChecksumAlgorithm) -> &'a mut Option<String> {
    match algorithm {
        Crc32 => &mut checksum.checksum_crc32,
        Crc32c => &mut checksum.checksum_crc32c,
        Sha1 => &mut checksum.checksum_sha1,
        Sha256 => &mut checksum.checksum_sha256,
        _ => &mut checksum.checksum_crc64nvme,
    }
}

pub fn algorithm_of(checksum: &api::Checksum) -> Option<ChecksumAlgorithm> {
    ALGORITHMS.into_iter().find(|algorithm| slot(&mut checksum.clone(), algorithm).is_some())
}

pub fn of_whole(algorithm: Option<ChecksumAlgorithm>, body: &[u8]) -> api::Checksum {
    let algorithm = algorithm.unwrap_or(Crc64nvme);
    let mut checksum = api::Checksum { checksum_type: Some(ChecksumType::FullObject), ..Default::default() };
    *slot(&mut checksum, &algorithm) = Some(base64::encode(digest(&algorithm, body)));
    checksum
}

pub fn of_parts(algorithm: &ChecksumAlgorithm, parts: &[&[u8]]) -> api::Checksum {
    let digests: Vec<u8> = parts.iter().flat_map(|part| digest(algorithm, part)).collect();
    let mut checksum = api::Checksum { checksum_type: Some(ChecksumType::Composite), ..Default::default() };
    *slot(&mut checksum, algorithm) = Some(format!("{}-{}", base64::encode(digest(algorithm, &digests)), parts.len()));
    checksum
}

/// The checksum of an upload, provided that it is what the request claims.
pub fn verified(
    body: &[u8],
    md5: Option<String>,
    claimed: api::Checksum,
    algorithm: Option<ChecksumAlgorithm>,
) -> Result<api::Checksum> {
    ensure!(
        md5.is_none_or(|md5| md5 == base64::encode(Md5::digest(body))),
        code::BAD_DIGEST,
        [ContentMD5, Body],
        "The Content-MD5 you specified did not match what we received."
    );
    let Some(algorithm) = algorithm_of(&claimed) else { return Ok(of_whole(algorithm, body)) };
    let actual = of_whole(Some(algorithm.clone()), body);
    ensure!(
        actual == api::Checksum { checksum_type: Some(ChecksumType::FullObject), ..claimed },
        code::BAD_DIGEST,
        [Body],
        "The {algorithm} you specified did not match the calculated checksum."
    );
    Ok(actual)
}
