//! What can be checked of the container image without a Docker engine. Nothing here builds or runs the image.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::server::Server;

const DOCKERFILE: &str = include_str!("../../Dockerfile");
const DOCKERIGNORE: &str = include_str!("../../.dockerignore");

/// The arguments of each instruction with this keyword.
fn instructions<'a>(text: &'a str, keyword: &str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix(keyword)?.strip_prefix(' '))
}

/// The arguments of an instruction of the image that ships.
fn shipped(keyword: &str) -> &'static str {
    let (_, last_stage) = DOCKERFILE.rsplit_once("\nFROM ").expect("the Dockerfile has several stages");
    instructions(last_stage, keyword).last().unwrap_or_else(|| panic!("the last stage has no {keyword}"))
}

/// The words of a command in exec form, the only one in which the server gets Docker's signals.
fn words(command: &str) -> Vec<String> {
    serde_json::from_str(command).expect("the command is a JSON array")
}

/// What the Dockerfile copies out of the build context.
fn copied() -> Vec<&'static str> {
    let copies = instructions(DOCKERFILE, "COPY").filter(|copy| !copy.starts_with("--from="));
    copies.flat_map(|copy| copy.split_whitespace().rev().skip(1)).collect()
}

/// The binary in the image's environment, with loopback in place of every address and `tmp` in place of `/tmp`.
fn in_the_image(tmp: &Path) -> Command {
    assert_eq!(words(shipped("ENTRYPOINT")), ["mocklord"]);
    assert!(shipped("ENV").contains("MOCKLORD_HOST=0.0.0.0"));
    let redirected = |value: &str| value.replace("0.0.0.0", "127.0.0.1").replace("/tmp", tmp.to_str().unwrap());
    let variables = shipped("ENV").split(' ').filter_map(|pair| pair.split_once('='));
    let mut command = Command::new(Server::binary());
    command.env_clear().envs(variables.map(|(name, value)| (name, redirected(value))));
    command
}

fn start_as_the_image_does(tmp: &Path) -> Server {
    Server::launch(in_the_image(tmp).args(words(shipped("CMD"))).arg("--port=0")).expect("the image's command starts")
}

#[test]
fn everything_copied_exists_and_is_not_ignored() {
    let rules: Vec<_> = DOCKERIGNORE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let ["*", exceptions @ ..] = &rules[..] else { panic!(".dockerignore must begin by ignoring everything") };
    let allowed: Vec<_> =
        exceptions.iter().map(|rule| rule.strip_prefix('!').expect("only exceptions follow")).collect();
    for source in copied() {
        assert!(Path::new(env!("CARGO_MANIFEST_DIR")).join(source).exists(), "{source} does not exist");
        assert!(allowed.contains(&source), "{source} is ignored");
    }
}

#[test]
fn everything_that_the_crate_needs_is_copied() {
    let manifest = include_str!("../../Cargo.toml");
    let list = |key| words(instructions(manifest, key).next().expect("the manifest has the key"));
    let needed = [list("include ="), list("members ="), vec!["Cargo.toml".into(), "Cargo.lock".into()]];
    for path in needed.concat() {
        let top = path.split('/').find(|part| !part.is_empty()).unwrap();
        assert!(copied().contains(&top), "{path} is not copied");
    }
}

#[test]
fn every_published_package_has_the_licence_and_the_notice() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let members = ["crates", "crates/services"].into_iter().flat_map(|parent| fs::read_dir(root.join(parent)).unwrap());
    for folder in members.map(|entry| entry.unwrap().path()).chain([root.join("catalog")]) {
        let is_published =
            fs::read_to_string(folder.join("Cargo.toml")).is_ok_and(|it| !it.contains("publish = false"));
        for name in ["LICENSE", "NOTICE"].into_iter().filter(|_| is_published) {
            let is_linked = fs::read(folder.join(name)).ok() == fs::read(root.join(name)).ok();
            assert!(is_linked, "run: ln -sr {name} {}/", folder.display());
        }
    }
}

#[test]
fn the_image_is_built_with_the_oldest_supported_rust() {
    let builder = instructions(DOCKERFILE, "FROM").next().unwrap();
    assert!(builder.starts_with(concat!("rust:", env!("CARGO_PKG_RUST_VERSION"), "-")), "built from {builder}");
}

#[test]
fn the_dockerfile_needs_no_buildkit() {
    for syntax in ["syntax=", "--mount", "--link", "--chmod", "<<"] {
        assert!(!DOCKERFILE.contains(syntax), "only BuildKit knows {syntax}");
    }
}

#[test]
fn the_server_does_not_run_as_root() {
    let user = shipped("USER").split(':').next().unwrap();
    assert_ne!(user.parse::<u32>().expect("a numeric user, which Kubernetes can verify"), 0);
}

#[test]
fn a_restart_keeps_the_state() {
    let tmp = TempDir::new().unwrap();
    let ec2 = |server: &Server, form| server.call("ec2", "us-east-1", &format!("{form}&Version=2016-11-15")).unwrap();

    let first = start_as_the_image_does(tmp.path());
    let created = ec2(&first, "Action=CreateVpc&CidrBlock=10.77.0.0/16");
    let (id, _) = created.split_once("<vpcId>").and_then(|(_, rest)| rest.split_once('<')).unwrap();
    drop(first);
    assert!(fs::read_to_string(tmp.path().join("moto.json")).unwrap().contains(id));

    // Flags after the image's name replace its command, and not its environment.
    let second = Server::launch(in_the_image(tmp.path()).args(["--lenient", "--port=0"])).unwrap();
    assert!(ec2(&second, "Action=DescribeVpcs").contains(id), "{id} is gone");
}

#[test]
fn the_health_check_tells_a_live_server_from_a_dead_one() {
    let check = words(shipped("HEALTHCHECK").split_once("CMD ").unwrap().1);
    assert_eq!(check[0], "mocklord");
    let tmp = TempDir::new().unwrap();
    let server = start_as_the_image_does(tmp.path());
    let mut health = in_the_image(tmp.path());
    health.args(&check[1..]).env("MOCKLORD_PORT", server.url().rsplit_once(':').unwrap().1);

    assert_eq!(health.output().unwrap().status.code(), Some(0));
    drop(server);
    assert_eq!(health.output().unwrap().status.code(), Some(1));
}
