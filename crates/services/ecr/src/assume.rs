//! How a repository or an image is made for a stack that takes one from outside.

use mocklord_core::assume::{Answer, Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};
use mocklord_core::ids::Entropy;

pub static REPOSITORY: Assumption = Assumption::new(
    |assumer, name, _| assumer.call("ecr:CreateRepository", json!({"repositoryName": name})),
    WhenNamed::Assume,
    &[
        LookUp::new("aws_ecr_repository", "a repository", Finds::ByName("name")),
        LookUp::new("aws_ecr_image", "an image", Finds::Otherwise(image)),
    ],
);

/// None is stored, since it would keep a stack's own repository from being destroyed.
fn image(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
    let made_up = || format!("sha256:{}", Entropy::keyed(&[&wanted.key]).hex(64));
    let digest = wanted.text("image_digest").map_or_else(made_up, str::to_owned);
    let uri = format!("{}/{}@{digest}", crate::host(&assumer.snapshot()), wanted.text("repository_name")?);
    let tags = [wanted.text("image_tag").unwrap_or("latest")];
    Some(Answer::Known(json!({"id": digest, "image_digest": digest, "image_tags": tags, "image_uri": uri})))
}
