//! Hashes, and what is derived from them. "Random" values depend on their key alone, so that a run can be repeated.

use data_encoding::HEXLOWER;
use hmac::digest::Digest;
use hmac::digest::core_api::BlockSizeUser;
use hmac::{Mac, SimpleHmac};
use md5::Md5;
use sha1::Sha1;
use sha2::{Sha256, Sha512};
use uuid::{Builder, Uuid, Variant};

use super::{Builtin, Call, Outcome, builtin};
use crate::error::{Error, Fault};
use crate::value::Value;

pub const ALL: &[Builtin] = &[
    builtin("crypto.md5", 1, hash::<Md5>),
    builtin("crypto.sha1", 1, hash::<Sha1>),
    builtin("crypto.sha256", 1, hash::<Sha256>),
    builtin("crypto.hmac.md5", 2, hmac::<Md5>),
    builtin("crypto.hmac.sha1", 2, hmac::<Sha1>),
    builtin("crypto.hmac.sha256", 2, hmac::<Sha256>),
    builtin("crypto.hmac.sha512", 2, hmac::<Sha512>),
    builtin("crypto.hmac.equal", 2, |call| Ok((call.text(0)? == call.text(1)?).into())),
    builtin("rand.intn", 2, random_below),
    builtin("uuid.rfc4122", 1, |call| Ok(Builder::from_random_bytes(seed(call)?).into_uuid().to_string().into())),
    builtin("uuid.parse", 1, parse_uuid),
];

/// The hundreds of nanoseconds from 1582, where a UUID's time starts, to 1970.
const UUID_EPOCH: i128 = 122_192_928_000_000_000;

fn hash<D: Digest>(call: &Call) -> Outcome {
    Ok(HEXLOWER.encode(&D::digest(call.text(0)?)).into())
}

fn hmac<D: Digest + BlockSizeUser>(call: &Call) -> Outcome {
    let keyed = SimpleHmac::<D>::new_from_slice(call.text(1)?.as_bytes()).map_err(Error::new)?;
    Ok(HEXLOWER.encode(&keyed.chain_update(call.text(0)?).finalize().into_bytes()).into())
}

fn seed(call: &Call) -> Outcome<[u8; 16]> {
    Ok(Md5::digest(call.text(0)?).into())
}

fn random_below(call: &Call) -> Outcome {
    let (seed, bound) = (u128::from_le_bytes(seed(call)?), call.integer(1)?.unsigned_abs());
    Ok(seed.checked_rem(bound).unwrap_or(0).cast_signed().into())
}

fn parse_uuid(call: &Call) -> Outcome {
    let uuid = Uuid::try_parse(call.text(0)?).map_err(|_| Fault::Undefined)?;
    let variant = match uuid.get_variant() {
        Variant::RFC4122 => "RFC4122",
        Variant::Microsoft => "Microsoft",
        Variant::Future => "Future",
        _ => "Reserved",
    };
    let version = uuid.get_version_num();
    let mut members = vec![("variant", variant.into()), ("version", version.into())];
    if let 1 | 2 = version {
        members.extend(time_and_node(uuid));
    }
    if version == 2 {
        let domain = uuid.as_bytes()[9];
        let name = ["Person", "Group", "Org"].get(usize::from(domain));
        members.push(("domain", name.map_or_else(|| format!("Domain{domain}").into(), |&name| name.into())));
        members.push(("id", i128::from(uuid.as_fields().0).into()));
    }
    Ok(Value::object(members))
}

fn time_and_node(uuid: Uuid) -> [(&'static str, Value); 4] {
    let (low, middle, high, [sequence_high, sequence_low, node @ ..]) = uuid.as_fields();
    let ticks = i128::from(high & 0xfff) << 48 | i128::from(middle) << 32 | i128::from(low);
    let sequence = u16::from_be_bytes([sequence_high & 0x3f, *sequence_low]);
    let scope = if node[0] & 2 == 0 { "global" } else { "local" };
    let cast = if node[0] & 1 == 0 { "unicast" } else { "multicast" };
    [
        ("time", ((ticks - UUID_EPOCH) * 100).into()),
        ("clocksequence", i128::from(sequence).into()),
        ("nodeid", node.map(|byte| format!("{byte:02x}")).join("-").into()),
        ("macvariables", format!("{scope}:{cast}").into()),
    ]
}
