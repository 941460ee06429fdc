//! Which stacks `init` finds and `verify` chooses. No stack is really run.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::{assert_has, exits_with, mocklord};

const STACK: &str = "provider \"aws\" {}\nresource \"aws_vpc\" \"a\" {}\n";

fn write(folder: &TempDir, name: &str, text: &str) {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn run(folder: &TempDir, status: i32, arguments: &[&str]) -> String {
    exits_with(status, mocklord(arguments).current_dir(folder))
}

fn git(folder: &TempDir, arguments: &[&str]) {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    exits_with(0, Command::new("git").args(identity).args(arguments).current_dir(folder));
}

fn repository() -> TempDir {
    let folder = TempDir::new().unwrap();
    let app = "module \"a\" { source = \"../lib/a\" }\ndata \"terraform_remote_state\" \"net\" {}\n";
    for (name, text) in [
        ("net/main.tf", STACK),
        ("net/dev.tfvars", ""),
        ("net/prod.tfvars", ""),
        ("net/terraform.tfvars", ""),
        ("app/main.tf", app),
        ("app/prod.tfvars", ""),
        ("app/example.tfvars", ""),
        ("app/.terraform/modules/x/main.tf", STACK),
        ("dns \"zone\"/main.tf", "resource \"a\" \"b\" { c = file(\"${path.module}/../data/zone.txt\") }"),
        ("data/zone.txt", ""),
        ("lib/a/main.tf", "module \"b\" { source = \"../b\" }"),
        ("lib/b/main.tf", "resource \"a\" \"b\" {}"),
        ("modules/unused/main.tf", "resource \"a\" \"b\" {}"),
    ] {
        write(&folder, name, text);
    }
    assert_has(&run(&folder, 0, &["init"]), "lists 4 stacks");
    git(&folder, &["init", "--quiet"]);
    git(&folder, &["add", "."]);
    git(&folder, &["commit", "--quiet", "--message=First"]);
    folder
}

fn chosen(folder: &TempDir, options: &[&str]) -> Vec<String> {
    let output = mocklord(&["verify", "--json", "--binary=none"]).args(options).current_dir(folder).output().unwrap();
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    summary["stacks"].as_array().unwrap().iter().map(|it| it["stack"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn init_lists_each_root_module_in_each_environment() {
    let folder = repository();
    assert_eq!(chosen(&folder, &[]), ["app:prod", "dns \"zone\"", "net:dev", "net:prod"]);
    let text = fs::read_to_string(folder.path().join("mocklord.toml")).unwrap();
    assert_has(&text, "path = \"app\"\nvar-file = [\"prod.tfvars\"]\nbuilds-on = [\"net:prod\"]\n");
    assert_has(&run(&folder, 2, &["init"]), "exists already");
    assert_has(&run(&folder, 2, &["init", "data"]), "no root module");
}

#[test]
fn init_gives_each_stack_its_shared_values() {
    let stack = format!("{STACK}variable \"stage\" {{}}\n");
    for (files, expected) in [
        (
            &[
                "vars/prod/common",
                "vars/prod/net",
                "vars/prod/net-backend",
                "vars/prod/gone",
                "vars/dev/net",
                "vars/all",
            ][..],
            &[
                "net:dev all dev/net",
                "net:prod all prod/common prod/net",
                "net-backend:prod all prod/common prod/net-backend",
            ][..],
        ),
        (
            &["vars/dev", "vars/prod", "vars/example"],
            &["net:dev dev", "net:prod prod", "net-backend:dev dev", "net-backend:prod prod"],
        ),
        (&["vars/net-dev", "vars/prod.net-backend"], &["net:dev net-dev", "net-backend:prod prod.net-backend"]),
        (&["vars/net/dev", "vars/net/prod"], &["net:dev net/dev", "net:prod net/prod", "net-backend"]),
        (&["vars/net"], &["net net", "net-backend"]),
    ] {
        let folder = TempDir::new().unwrap();
        write(&folder, "net/main.tf", &stack);
        write(&folder, "net-backend/main.tf", &stack);
        write(&folder, "vars/variables.tf", "variable \"stage\" {}\n");
        files.iter().for_each(|name| write(&folder, &format!("{name}.tfvars"), "stage = 1\n"));
        run(&folder, 0, &["init"]);

        let list: toml_edit::DocumentMut =
            fs::read_to_string(folder.path().join("mocklord.toml")).unwrap().parse().unwrap();
        let summary = |stack: &toml_edit::Table| {
            let files =
                stack.get("var-file").and_then(|it| it.as_array()).into_iter().flatten().flat_map(|it| it.as_str());
            let files = files.map(|file| file.trim_start_matches("../vars/").trim_end_matches(".tfvars"));
            Vec::from_iter(stack["name"].as_str().into_iter().chain(files)).join(" ")
        };
        assert_eq!(Vec::from_iter(list["stack"].as_array_of_tables().unwrap().iter().map(summary)), expected);
    }
}

#[test]
fn init_lists_a_folder_whose_file_is_broken() {
    let folder = TempDir::new().unwrap();
    write(&folder, "broken/main.tf", "resource {{");
    write(&folder, "empty/main.tf", "provider \"aws\" {}\n");
    assert_has(&run(&folder, 0, &["init"]), "lists 1 stack.");
    assert_eq!(chosen(&folder, &[]), ["broken"]);
}

#[test]
fn files_choose_the_stacks_that_they_touch() {
    let folder = repository();
    assert_eq!(chosen(&folder, &["lib/b/main.tf", "net/dev.tfvars"]), ["app:prod", "net:dev"]);
    assert_eq!(chosen(&folder, &["net", "lib/b/main.tf", "net/dev.tfvars"]), ["net:dev"]);
    write(&folder, "data/zone.txt", "changed");
    assert_eq!(chosen(&folder, &["--changed-since=HEAD", "net/dev.tfvars"]), ["dns \"zone\"", "net:dev"]);
    assert_has(&run(&folder, 2, &["verify", "net", "app"]), "give one folder");
}

#[test]
fn a_folder_or_a_name_chooses_stacks() {
    let folder = repository();
    assert_eq!(chosen(&folder, &["net"]), ["net:dev", "net:prod"]);
    assert_eq!(chosen(&folder, &["--stack=app:prod"]), ["app:prod"]);
    assert_has(&run(&folder, 2, &["verify", "--stack=net:prd"]), "the nearest is 'net:prod'");
    assert_has(&run(&folder, 2, &["verify", "--keep"]), "choose it with --stack");
}

#[test]
fn a_change_chooses_the_stacks_that_it_touches() {
    let folder = repository();
    for (file, expected) in [
        ("README.md", &[][..]),
        ("lib/b/new.tf", &["app:prod"]),
        ("data/zone.txt", &["dns \"zone\""]),
        ("net/dev.tfvars", &["net:dev"]),
        ("net/main.tf", &["app:prod", "net:dev", "net:prod"]),
    ] {
        write(&folder, file, "# Changed.\n");
        assert_eq!(chosen(&folder, &["--changed-since=HEAD"]), expected, "{file}");
        git(&folder, &["add", "."]);
        git(&folder, &["commit", "--quiet", "--message=Next"]);
    }
    assert_eq!(chosen(&folder, &["--changed-since=HEAD~2"]).len(), 3);
    assert_has(&run(&folder, 0, &["verify", "--changed-since=HEAD"]), "No stack is touched");
    assert_has(&run(&folder, 2, &["verify", "--changed-since=--output=x"]), "git cannot tell");
}

#[test]
fn a_wrong_list_of_stacks_is_refused_with_its_cause() {
    let folder = repository();
    for (text, cause) in [
        ("[[stack]]\nname = 'a'", "has no `path`"),
        ("[[stack]]\npath = 'gone'", "cannot open gone"),
        ("[[stack]]\npath = 'net'\n[[stack]]\npath = './net/'", "two stacks are called 'net'"),
        ("[[stack]]\npath = 'net'\nbuilds-on = ['ap']\n[[stack]]\npath = 'app'", "the nearest is 'app'"),
        ("[[stack]]\npath = 'net'\nbuilds-on = ['net']", "in a circle: net, net"),
        ("[[stack]]\npath = 'net'\nvar-files = []", "mocklord.toml:3: there is no key `var-files`"),
        ("[[stack]]\npath = 'net'\nallow-provisioners = true", "only be given on the command line"),
        ("builds-on = ['net']", "belong in a [[stack]]"),
        ("[[known-fault]]\naddress = 'a.b'\nerror = 'x'\nreason = ''", "needs an `error` and a `reason`"),
    ] {
        write(&folder, "mocklord.toml", text);
        assert_has(&run(&folder, 2, &["verify"]), cause);
    }
}
