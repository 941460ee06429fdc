//! Replies to Go's HTTP client, which may get no more of one than its first read has brought.

use std::io::{Read, Write, read_to_string};
use std::net::TcpStream;

use flate2::read::GzDecoder;

use crate::fixtures::{Aws, Reply, json};

const FIRST_READ: usize = 4096;
const GZIP: (&str, &str) = ("Accept-Encoding", "gzip");

fn is_compressed(reply: &Reply) -> bool {
    reply.headers.contains_key("content-encoding")
}

/// Posts a form as Go does, and returns the part of the reply's body that fits into the first read.
fn start_of_reply(aws: &Aws, form: &str) -> Vec<u8> {
    let mut stream = TcpStream::connect(aws.address()).unwrap();
    let head = "POST / HTTP/1.1\r\nHost: x\r\nConnection: close\r\nAccept-Encoding: gzip";
    write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{form}", form.len()).unwrap();
    let mut reply = Vec::new();
    stream.take(FIRST_READ as u64).read_to_end(&mut reply).unwrap();
    let end_of_head = reply.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
    reply.split_off(end_of_head + 4)
}

#[test]
fn the_reply_to_a_create_arrives_in_one_read() {
    let aws = Aws::start();
    let tags: String = (1..=50).map(|n| format!("&Tags.Tag.{n}.Key=key-{n}&Tags.Tag.{n}.Value=value-{n}")).collect();
    let create = format!(
        "Action=CreateDBCluster&Version=2014-10-31&DBClusterIdentifier=ledger&Engine=aurora-postgresql\
         &MasterUsername=ledger&MasterUserPassword=long-enough{tags}"
    );

    let received = start_of_reply(&aws, &create);

    let body = read_to_string(GzDecoder::new(&received[..])).unwrap();
    assert!(body.len() > FIRST_READ && body.contains("<DBClusterIdentifier>ledger</DBClusterIdentifier>"), "{body}");
    assert!(body.ends_with("</CreateDBClusterResponse>"), "{body}");
}

#[test]
fn a_reply_is_plain_if_it_is_small_or_the_client_has_not_asked() {
    let aws = Aws::start();
    let ask = |action: &str, headers: &[(&str, &str)]| {
        aws.http("POST", "/", headers, format!("Action={action}&Version=2016-11-15").as_bytes())
    };
    assert_eq!(ask("DescribeSubnets", &[GZIP]).headers["content-encoding"], "gzip");

    assert!(!is_compressed(&ask("DescribeVpcs", &[GZIP])));
    for headers in [&[][..], &[("Accept-Encoding", "identity")], &[("Accept-Encoding", "gzip;q=0")]] {
        let reply = ask("DescribeSubnets", headers);
        assert!(!is_compressed(&reply) && reply.body.contains("<subnetSet>"), "{headers:?}");
    }
}

#[test]
fn an_object_comes_as_it_was_stored() {
    let aws = Aws::start();
    let text = "a".repeat(2 * FIRST_READ);
    aws.ok("CreateBucket", json!({"Bucket": "notes"}));
    assert_eq!(aws.http("PUT", "/notes/a", &[GZIP], text.as_bytes()).status, 200);

    let reply = aws.http("GET", "/notes/a", &[GZIP], b"");

    assert!(!is_compressed(&reply));
    assert_eq!(reply.body, text);
}
