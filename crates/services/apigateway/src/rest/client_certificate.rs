//! The certificates with which a stage proves itself to its backends.

use mocklord_core::ids::Entropy;
use mocklord_core::text::ALPHANUMERIC;

use super::patch::Paths;
use super::{ClientCertificate, api, paging};
use crate::prelude::*;

const YEAR_MILLIS: i64 = 365 * 86_400_000;

impl Settings for api::ClientCertificate {
    const KIND: &Kind = &Kind::new(
        "apigateway:clientcertificate",
        code::NOT_FOUND,
        "Invalid Client Certificate identifier specified: {}",
    )
    .arn("apigateway:{region}::/clientcertificates/{id}")
    .terraform(&["aws_api_gateway_client_certificate"])
    .holds_no_data()
    .in_use(code::BAD_REQUEST, "Cannot delete client certificate {}, since stages use it");

    type Owner = ();

    fn tags(&mut self) -> Option<&mut TagMap> {
        Some(&mut self.tags)
    }

    /// It has the form of a certificate, and is none.
    fn show(certificate: &mut ClientCertificate, _: &Snapshot) {
        let body = Entropy::keyed(&[certificate.id.as_str().as_bytes()]).text(ALPHANUMERIC, 64);
        certificate.pem_encoded_certificate =
            Some(format!("-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----"));
        certificate.client_certificate_id = certificate.id.shown();
    }
}

pub fn generate_client_certificate(
    tx: &mut Tx,
    input: api::GenerateClientCertificateInput,
) -> Result<api::ClientCertificate> {
    let settings = api::ClientCertificate {
        created_date: Some(tx.now()),
        description: input.description,
        expiration_date: Some(Timestamp::from_millis(tx.now().millis() + YEAR_MILLIS)),
        tags: input.tags,
        ..Default::default()
    };
    ClientCertificate::new(tx, (), settings)?.save(tx)
}

pub fn get_client_certificate(cx: &Snapshot, input: api::GetClientCertificateInput) -> Result<api::ClientCertificate> {
    Ok(cx.get::<ClientCertificate>(&input.client_certificate_id)?.describe(cx))
}

pub fn get_client_certificates(
    cx: &Snapshot,
    input: api::GetClientCertificatesInput,
) -> Result<api::GetClientCertificatesOutput> {
    let paging = paging(input.limit, input.position);
    let (items, position) = paging.described(cx, paging.records::<ClientCertificate>(cx))?;
    Ok(api::GetClientCertificatesOutput { items, position })
}

pub fn update_client_certificate(
    tx: &mut Tx,
    input: api::UpdateClientCertificateInput,
) -> Result<api::ClientCertificate> {
    tx.edit::<ClientCertificate>(&input.client_certificate_id)?.patch(
        tx,
        &Paths::replacing("description"),
        &input.patch_operations,
    )
}

pub fn delete_client_certificate(tx: &mut Tx, input: api::DeleteClientCertificateInput) -> Result<()> {
    tx.get::<ClientCertificate>(&input.client_certificate_id)?.delete(tx)
}
