//! Makes and reads keys, and computes the fingerprints that AWS gives them.

use std::fmt;
use std::str::FromStr;

use aws_smithy_types::base64;
use md5::Md5;
use mocklord_catalog::UnknownName;
use mocklord_core::ids::Entropy;
use rsa::pkcs1::{DecodeRsaPublicKey, EncodeRsaPrivateKey};
use rsa::pkcs8::{DecodePublicKey, EncodePrivateKey, EncodePublicKey, LineEnding};
use rsa::{BigUint, RsaPrivateKey, RsaPublicKey, rand_core};
use sha1::Sha1;
use sha2::{Digest, Sha256};
use ssh_key::private::Ed25519Keypair;
use ssh_key::public::KeyData;

use crate::prelude::*;

const RSA_BITS: usize = 2048;
const LARGEST_RSA_BITS: usize = 16_384;

/// Whatever the key libraries fail with.
type Failure = Box<dyn std::error::Error>;

#[derive(Debug, Clone)]
pub struct PublicKey {
    /// The algorithm and the base64 of the key, without a comment.
    pub openssh: String,
    pub fingerprint: String,
}

impl PublicKey {
    pub fn kind(&self) -> api::KeyType {
        if self.openssh.starts_with("ssh-rsa") { api::KeyType::Rsa } else { api::KeyType::Ed25519 }
    }

    /// The base64 of a text that only the private half can read, if this is an RSA key.
    pub fn encrypt(&self, text: &str, entropy: Entropy) -> Option<String> {
        let key = ssh_key::PublicKey::from_openssh(&self.openssh).ok()?;
        let key = key.key_data().rsa()?;
        let number = |it: &ssh_key::Mpint| it.as_positive_bytes().map(BigUint::from_bytes_be);
        let key = RsaPublicKey::new_with_max_size(number(&key.n)?, number(&key.e)?, LARGEST_RSA_BITS).ok()?;
        key.encrypt(&mut Stream(entropy), rsa::Pkcs1v15Encrypt, text.as_bytes()).ok().map(base64::encode)
    }

    fn rsa(key: &RsaPublicKey, digest: &[u8]) -> Result<Self, Failure> {
        let openssh = ssh_key::PublicKey::from(KeyData::Rsa(key.try_into()?)).to_openssh()?;
        Ok(Self { openssh, fingerprint: Vec::from_iter(digest.iter().map(|byte| format!("{byte:02x}"))).join(":") })
    }

    fn ed25519(key: &KeyData) -> Result<Self, Failure> {
        let key = ssh_key::PublicKey::from(key.clone());
        Ok(Self { openssh: key.to_openssh()?, fingerprint: base64::encode(Sha256::digest(key.to_bytes()?)) })
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.openssh, self.fingerprint)
    }
}

impl FromStr for PublicKey {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let (openssh, fingerprint) = text.rsplit_once(' ').ok_or(UnknownName)?;
        Ok(Self { openssh: openssh.into(), fingerprint: fingerprint.into() })
    }
}

/// A new key's public half, and its private half in PEM.
pub fn generate(kind: &api::KeyType, entropy: Entropy) -> Result<(PublicKey, String)> {
    let made = match kind {
        api::KeyType::Rsa => generate_rsa(entropy),
        api::KeyType::Ed25519 => generate_ed25519(entropy),
        api::KeyType::Unlisted(name) => return Err(invalid("keyType", name, "Valid values are rsa and ed25519.")),
    };
    made.map_err(|failure| Error::internal(format!("No key could be made: {failure}")))
}

fn generate_rsa(entropy: Entropy) -> Result<(PublicKey, String), Failure> {
    let private = RsaPrivateKey::new(&mut Stream(entropy), RSA_BITS)?;
    let public = PublicKey::rsa(&private.to_public_key(), &Sha1::digest(private.to_pkcs8_der()?.as_bytes()))?;
    Ok((public, private.to_pkcs1_pem(LineEnding::LF)?.trim_end().into()))
}

fn generate_ed25519(mut entropy: Entropy) -> Result<(PublicKey, String), Failure> {
    let private = ssh_key::PrivateKey::from(Ed25519Keypair::from_seed(&entropy.bytes()));
    Ok((PublicKey::ed25519(private.public_key().key_data())?, private.to_openssh(LineEnding::LF)?.to_string()))
}

/// Reads an RSA or ED25519 key in OpenSSH's format or that of RFC 4716, or an RSA key in DER, with or without PEM.
pub fn import(material: &[u8]) -> Option<PublicKey> {
    let text = std::str::from_utf8(material).ok()?.trim();
    let body: String =
        text.lines().filter(|line| !line.starts_with("----") && !line.contains(':')).map(str::trim).collect();
    let bytes = base64::decode(body).unwrap_or_default();
    let line = Vec::from_iter(text.split_whitespace().take(2)).join(" ");
    let rsa = match ssh_key::PublicKey::from_openssh(&line).or_else(|_| ssh_key::PublicKey::from_bytes(&bytes)) {
        Ok(key) if key.key_data().is_ed25519() => return PublicKey::ed25519(key.key_data()).ok(),
        Ok(key) => {
            let key = key.key_data().rsa()?;
            let number = |number: &ssh_key::Mpint| number.as_positive_bytes().map(BigUint::from_bytes_be);
            RsaPublicKey::new_with_max_size(number(&key.n)?, number(&key.e)?, LARGEST_RSA_BITS).ok()?
        }
        Err(_) => {
            RsaPublicKey::from_public_key_der(&bytes).ok().or_else(|| RsaPublicKey::from_pkcs1_der(&bytes).ok())?
        }
    };
    PublicKey::rsa(&rsa, &Md5::digest(rsa.to_public_key_der().ok()?.as_bytes())).ok()
}

/// A call's entropy, as the RSA library wants it.
struct Stream(Entropy);

impl rand_core::CryptoRng for Stream {}

impl rand_core::RngCore for Stream {
    fn next_u32(&mut self) -> u32 {
        u32::from_le_bytes(self.0.bytes())
    }

    fn next_u64(&mut self) -> u64 {
        u64::from_le_bytes(self.0.bytes())
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        rand_core::impls::fill_bytes_via_next(self, bytes);
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), rand_core::Error> {
        self.fill_bytes(bytes);
        Ok(())
    }
}
