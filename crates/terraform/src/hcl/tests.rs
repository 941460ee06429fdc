use serde_json::json;

use super::*;

fn native(text: impl AsRef<[u8]>) -> File {
    File::parse(text.as_ref().to_vec(), Syntax::Native).unwrap()
}

fn without_backends(file: &File) -> String {
    let backends = file.body.all_blocks().into_iter().filter(|block| block.kind == "backend");
    String::from_utf8(file.edited(&backends.map(|block| file.removal(&block.span)).collect::<Vec<_>>())).unwrap()
}

#[test]
fn both_syntaxes_give_the_same_structure() {
    let hcl = "\u{feff}terraform {\r\n  backend \"s3\" {\r\n    key = \"é\"\r\n  }\r\n  required_providers {\r\n    aws = { source = \"x/y\" }\r\n  }\r\n}\r\n";
    let json =
        r#"{"terraform": [{"backend": {"s3": {"key": "é"}}, "required_providers": {"aws": {"source": "x/y"}}}]}"#;
    for file in [native(hcl), File::parse(json.into(), Syntax::Json).unwrap()] {
        let [backend, providers] = &file.body.blocks[0].body.blocks[..] else { panic!("{file:?}") };
        assert_eq!((backend.label(0), backend.body.text("key")), ("s3", Some("é")));
        assert_eq!(providers.body.value("aws").unwrap().to_json(), Some(json!({"source": "x/y"})));
        let edited = without_backends(&file);
        assert!(!edited.contains("s3") && edited.contains("x/y"), "{edited}");
    }
    assert_eq!(without_backends(&native(hcl)).lines().position(|line| line.contains("x/y")), Some(5));
}

#[test]
fn a_repeated_key_hides_nothing() {
    let text = r#"{"terraform": {"backend": {"pg": {}}}, "terraform": {"b\u0061ckend": {"s3": {}}}, "terraform": {}}"#;
    let edited = without_backends(&File::parse(text.into(), Syntax::Json).unwrap());
    assert_eq!(edited, r#"{"terraform": {"//": ""}, "terraform": {"//": ""}, "terraform": {}}"#);
}

#[test]
fn reads_what_terraform_reads() {
    let file = native(
        b"# caf\xe9\na = <<-EOF\n  cat <<EOF\n  EOF'\n  ${\n\"EOF\"\n}\n  EOF\nb = { k = 1, k = -2 /* } */ }\nc { d = \"\\\"}$${\" }\n",
    );
    assert_eq!(file.body.value("b").unwrap().to_json(), Some(json!({"k": -2})));
    assert_eq!(file.body.blocks[0].body.text("d"), Some("\"}${"));
    assert_eq!(file.line(file.body.blocks[0].span.start), 10);
}

#[test]
fn finds_references_at_any_depth() {
    let file = native(
        "a = {\n for k, v in var.m : k => \"${f(data.x.y[local.i].outputs[\"z\"], [b.c.*.id]...)}\"\n if v != null\n}\n",
    );
    let mut paths: Vec<String> = file.body.value("a").unwrap().references().map(|path| path.join(".")).collect();
    paths.retain(|path| path.contains('.'));
    assert_eq!(paths, ["var.m", "data.x.y.outputs.z", "local.i", "b.c.id"]);
}

#[test]
fn every_cut_of_a_file_is_read_or_refused() {
    let text = "a \"b\" {\n c = { (d) : [1, \"${e[0]}\\u00e9\"], f = <<X\n%{ if g }h%{ endif }\nX\n }\n}\n";
    let read = (0..=text.len()).filter(|&end| File::parse(text[..end].into(), Syntax::Native).is_ok());
    assert_eq!(Vec::from_iter(read), [0, text.len() - 1, text.len()]);
}

#[test]
fn deep_nesting_is_refused() {
    for (text, syntax) in [("a = ".to_owned(), Syntax::Native), (r#"{"a": "#.to_owned(), Syntax::Json)] {
        let text = text + &"[".repeat(5000) + &"]".repeat(5000) + "}";
        assert!(File::parse(text.into(), syntax).unwrap_err().cause.contains("nesting"));
    }
}

#[test]
fn a_tofu_file_takes_the_place_of_its_twin() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.tf", "a.tofu", "a_override.tf", "b.tf.json", ".c.tf", "d.tfvars"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let paths = |names: [&str; 3]| names.map(|name| folder.path().join(name));
    assert_eq!(Dialect::Terraform.files_in(folder.path()).unwrap(), paths(["a.tf", "b.tf.json", "a_override.tf"]));
    assert_eq!(Dialect::OpenTofu.files_in(folder.path()).unwrap(), paths(["a.tofu", "b.tf.json", "a_override.tf"]));
}
