//! HTTP itself: the forms that a request can take, bad ones, and the limits.

use std::io::Write;
use std::net::TcpStream;

use mocklord_core::limits;

use crate::fixtures::{Aws, Config, Reply, exchange, json};

const DESCRIBE: &str = "Action=DescribeVpcs&Version=2016-11-15";

fn signed(aws: &Aws, service: &str, form: &str) -> Reply {
    let authorization = format!("AWS4-HMAC-SHA256 Credential=a/20260101/us-east-1/{service}/aws4_request, Signature=0");
    aws.http("POST", "/", &[("Authorization", &authorization)], form.as_bytes())
}

#[track_caller]
fn assert_refused(reply: &Reply, status: u16, parts: &[&str]) {
    assert!(reply.status == status && parts.iter().all(|part| reply.body.contains(part)), "{reply:?} lacks {parts:?}");
}

#[test]
fn a_credential_is_found_anywhere_in_its_header_and_an_account_keeps_its_zeros() {
    let (aws, scope) = (Aws::start(), "Credential=000000000042/20260101/eu-west-1/ec2/aws4_request");
    for parts in [format!("{scope},Signature=0"), format!("Signature=0, {scope}")] {
        let reply =
            aws.http("POST", "/", &[("Authorization", &format!("AWS4-HMAC-SHA256 {parts}"))], DESCRIBE.as_bytes());
        assert!(reply.body.contains("<ownerId>000000000042</ownerId>"), "{reply:?}");
    }
}

#[test]
fn a_sigv4a_signature_names_its_account_and_its_first_plain_region() {
    let aws = Aws::start();
    let authorization = "AWS4-ECDSA-P256-SHA256 Credential=111122223333/20260101/ec2/aws4_request, Signature=0";
    for (regions, region) in [("*", "us-east-1"), ("us-*, eu-west-1", "eu-west-1")] {
        let headers = [("Authorization", authorization), ("X-Amz-Region-Set", regions)];
        let reply = aws.http("POST", "/", &headers, b"Action=DescribeSubnets");
        assert!(reply.body.contains(&format!("arn:aws:ec2:{region}:111122223333:subnet/")), "{reply:?}");
    }
}

#[test]
fn the_limits_on_a_head_and_a_url_are_exact() {
    let aws = Aws::start();
    let status = |url_size: usize, head_size: usize| {
        let url = format!("/moto-api/health?{}", "a".repeat(url_size - 17));
        let start = format!("GET {url} HTTP/1.1\r\nConnection: close\r\nX: ");
        exchange(aws.address(), format!("{start}{}\r\n\r\n", "a".repeat(head_size - start.len() - 4)).as_bytes()).status
    };
    assert_eq!([status(20, limits::HEAD), status(20, limits::HEAD + 1)], [200, 431]);
    assert_eq!([status(65_534, 70_000), status(65_535, 70_000)], [200, 414]);
}

#[test]
fn requests_come_in_many_forms() {
    let aws = Aws::start();
    let (length, close) = (DESCRIBE.len(), "Host: x\r\nConnection: close");
    for request in [
        format!("GET /?{DESCRIBE} HTTP/1.0\r\n\r\n"),
        format!("GET http://ec2.example.test/?{DESCRIBE} HTTP/1.1\r\n{close}\r\n\r\n"),
        format!(
            "POST / HTTP/1.1\r\n{close}\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nAct\r\n{:x}\r\n{}\r\n0\r\n\r\n",
            length - 3,
            &DESCRIBE[3..]
        ),
        format!("POST / HTTP/1.1\r\n{close}\r\nExpect: 100-continue\r\nContent-Length: {length}\r\n\r\n{DESCRIBE}"),
    ] {
        let reply = exchange(aws.address(), request.as_bytes());
        assert!(reply.status == 200 && reply.body.contains("172.31.0.0/16"), "{request} gave {reply:?}");
    }
}

#[test]
fn a_presigned_url_and_motos_header_choose_region_and_account() {
    let target =
        "/?Action=DescribeSubnets&X-Amz-Credential=a%2F20260101%2Feu-west-1%2Fec2%2Faws4_request&X-Amz-Signature=0";
    let reply = Aws::start().http("GET", target, &[("x-moto-account-id", "111122223333")], b"");
    assert!(reply.body.contains("arn:aws:ec2:eu-west-1:111122223333:subnet/"), "{reply:?}");
}

#[test]
fn replies_can_be_indented() {
    let aws = Aws::with(Config { is_pretty: true, ..Config::default() });
    assert!(signed(&aws, "ec2", DESCRIBE).body.contains("\n      <cidrBlock>172.31.0.0/16</cidrBlock>\n"));
}

#[test]
fn bad_input_is_refused_in_its_protocols_envelope() {
    let aws = Aws::start();
    let before = aws.resources();
    for (service, form, parts) in [
        ("ec2", "", &["<Response><Errors>", "MissingAction"][..]),
        ("ec2", "Action=MakeVpc", &["InvalidAction", "MakeVpc"]),
        ("ec2", "Action=CreateCoipPool", &["NotImplemented", "CreateCoipPool"]),
        ("ec2", "Action=DeleteVpc", &["MissingParameter", "VpcId"]),
        ("ec2", "Action=CreateVpc&CidrBlock=10.0.0.0/16&Colour=red", &["UnknownParameter", "Colour"]),
        ("ec2", "Action=CreateVpc&CidrBlock=10.0.0.0/16&InstanceTenancy=mine", &["InvalidParameterValue", "mine"]),
        ("ec2", "Action=DescribeVpcs&MaxResults=many", &["InvalidParameterValue", "MaxResults", "many"]),
        ("ec2", "Action=DescribeVpcs&Filter.1.Name=colour", &["InvalidParameterValue", "colour"]),
        ("ec2", "Action=DescribeVpcs&NextToken=x", &["InvalidParameterValue", "token"]),
        ("ec2", "Action=CreateVpc&CidrBlock=%zz", &["MalformedQueryString", "CidrBlock"]),
        ("ec2", "Action=CreateVpc&CidrBlock=%ff", &["MalformedQueryString", "UTF-8"]),
        ("ec2", "Action=CreateTags&Tag.4000000000.Key=a", &["MalformedQueryString", "Tag.4000000000.Key"]),
        ("iam", "Action=GetRole", &["<ErrorResponse", "ValidationError", "RoleName"]),
        ("ses", "Action=SendEmail", &["<ErrorResponse", "NotImplemented", "ses action SendEmail"]),
        ("batch", "{}", &["\"__type\":\"NotImplemented\"", "batch"]),
    ] {
        assert_refused(&signed(&aws, service, form), 400, parts);
    }
    assert_refused(&aws.http("POST", "/", &[], b"Action=X&Version=1999-01-01"), 400, &["InvalidAction", "1999-01-01"]);
    let malformed = aws.http("POST", "/", &[("X-Amz-Target", "TrentService.CreateKey")], &[b'['; 100_000]);
    assert_refused(&malformed, 400, &["SerializationException", "not JSON"]);
    assert_eq!(aws.resources(), before);
}

#[test]
fn what_is_over_a_limit_is_refused() {
    let aws = Aws::start();
    assert_refused(&signed(&aws, "ec2", &"a".repeat(limits::BODY + 1)), 413, &["RequestEntityTooLarge"]);
    assert_refused(&signed(&aws, "ec2", &"a=&".repeat(limits::PARAMETERS + 1)), 400, &["at most 20000 parameters"]);
    let promised = format!(
        "POST /moto-api/recorder/upload-recording HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: {}\r\n\r\n",
        u32::MAX
    );
    assert_refused(&exchange(aws.address(), promised.as_bytes()), 413, &["limit"]);
    let deep = format!("{DESCRIBE}&{}=x", "Filter.1.".repeat(50_000));
    assert_refused(&signed(&aws, "ec2", &deep), 400, &["UnknownParameter"]);
    let long_head = format!("GET / HTTP/1.1\r\nX: {}", "a".repeat(limits::HEAD - 19));
    assert_eq!(exchange(aws.address(), long_head.as_bytes()).status, 431);
}

#[test]
fn any_text_comes_back_intact_or_is_refused() {
    let aws = Aws::start();
    let gateway = &aws.ok("CreateInternetGateway", json!({}))["InternetGateway"]["InternetGatewayId"];
    let tag = |value: &str| json!({"Resources": [gateway], "Tags": [{"Key": "k", "Value": value}]});
    for text in ["<a>&amp;]]>\"'", " padded ", "a\r\nb\tc\r", "日本語 🚀 \u{85}\u{2028}", "%41+&="] {
        aws.ok("CreateTags", tag(text));
        assert_eq!(aws.ok("DescribeTags", json!({}))["Tags"][0]["Value"], text);
    }
    for text in ["a\0b", "\u{1b}[31m", "\u{ffff}"] {
        aws.refused("CreateTags", tag(text), "InvalidParameterValue");
    }
}

#[test]
fn stalled_and_vanishing_clients_disturb_nobody() {
    let aws = Aws::start();
    let start = |bytes: &str| {
        let mut stream = TcpStream::connect(aws.address()).unwrap();
        stream.write_all(bytes.as_bytes()).unwrap();
        stream
    };
    let half = "POST / HTTP/1.1\r\nContent-Length: 99\r\n\r\nAction=CreateInternetGateway&Version=2016-11-15";
    let _stalled: Vec<_> = ["", "POST / HT", half].repeat(20).into_iter().map(start).collect();
    drop(start(half));
    aws.ok("CreateVpc", json!({"CidrBlock": "10.0.0.0/16"}));
    assert!(!aws.recording().contains("CreateInternetGateway"));
}

#[test]
fn web_pages_of_other_origins_are_kept_out() {
    let aws = Aws::start();
    let (own, browser) = (format!("http://{}", aws.address()), ("User-Agent", "Mozilla/5.0"));
    let change = "/?Action=CreateInternetGateway&Version=2016-11-15";
    for (target, headers, status) in [
        ("/moto-api/reset", &[("Origin", "http://other.example")][..], 403),
        ("/moto-api/reset", &[("Origin", "null")], 403),
        ("/moto-api/reset", &[("Origin", "http://127.0.0.1:1")], 403),
        (change, &[("Sec-Fetch-Site", "cross-site"), ("Sec-Fetch-Dest", "image")], 403),
        (change, &[("Sec-Fetch-Site", "cross-site"), ("Sec-Fetch-Dest", "document")], 403),
        (change, &[browser, ("Host", "192.0.2.1:8000")], 403),
        ("/moto-api/data.json", &[browser, ("Host", "rebound.example:8000")], 403),
        ("/moto-api/data.json", &[("Accept-Language", "*"), ("Host", "rebound.example:8000")], 403),
        ("/moto-api/reset", &[("Origin", "http://rebound.example"), ("Host", "rebound.example")], 403),
        ("/moto-api/reset", &[browser, ("Origin", &own)], 200),
        ("/moto-api", &[("Sec-Fetch-Site", "cross-site"), ("Sec-Fetch-Dest", "document")], 200),
        (change, &[("User-Agent", "Boto3"), ("Host", "mocklord:8000")], 200),
        (change, &[("Accept-Language", "*"), ("Sec-Fetch-Mode", "cors"), ("Host", "mocklord:8000")], 200),
        (change, &[("User-Agent", "Mozilla/5.0 PowerShell/7.4"), ("Host", "mocklord:8000")], 200),
    ] {
        assert_eq!(aws.http("POST", target, headers, b"").status, status, "{target} with {headers:?}");
    }
}

#[tokio::test]
async fn a_server_starts_and_stops_within_another_runtime() {
    assert_eq!(Aws::start().control("health", "").json()["status"], "ok");
    let error =
        mocklord_server::Server::start(mocklord_services::SERVICES, &Config::default().skip_rule("zones")).unwrap_err();
    assert!(error.to_string().contains("no rule named 'zones'"), "{error}");
}
