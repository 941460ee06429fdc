//! What a cluster has under a name, such as a node group. Its ID is the end of its ARN, which starts with the cluster.

use mocklord_core::prelude::*;

use super::cluster::Cluster;
use super::code;

pub trait Part: Resource {
    const NAME: Alias<Self> = Alias::new("name");
    /// The parameter that has its name.
    const PARAMETER: &str;
    /// AWS's answer to a name that is taken, with `{}` for the name.
    const TAKEN: &str;

    fn cluster(&self) -> &Id<Cluster>;

    fn name(&self) -> &str;

    fn link(&self, links: &mut Links, relation: Relation) {
        links.to(self.cluster(), relation);
        links.alias(&Self::NAME, format_args!("{}/{}", self.cluster(), self.name()));
    }

    fn find(cx: &Snapshot, cluster: &Id<Cluster>, name: &str) -> Option<Arc<Self>> {
        cx.find_by(&Self::NAME, format_args!("{cluster}/{name}"))
    }

    fn named(cx: &Snapshot, cluster: &str, name: &str) -> Result<Arc<Self>> {
        Self::find(cx, &cx.get::<Cluster>(cluster)?.name, name).ok_or_else(|| Self::KIND.not_found(name))
    }

    fn ensure_unused(cx: &Snapshot, cluster: &Id<Cluster>, name: &str) -> Result<()> {
        let Some(earlier) = Self::find(cx, cluster, name) else { return Ok(()) };
        refuse!(
            code::RESOURCE_IN_USE_EXCEPTION,
            [About::parameter(Self::PARAMETER), earlier.id().conflict()],
            "{}",
            Self::TAKEN.replace("{}", name)
        );
    }

    /// `path` is what stands between the cluster and the random end.
    fn new_id(tx: &mut Tx, cluster: &Id<Cluster>, path: &str) -> Result<Id<Self>> {
        let uuid = tx.generate("uuid", |entropy| entropy.uuid())?;
        Ok(Id::new(format!("{cluster}/{path}/{uuid}")))
    }

    /// A page of the names of a cluster's parts, of those that `keeps` takes.
    fn names(
        cx: &Snapshot,
        cluster: &str,
        paging: &Paging,
        keeps: impl Fn(&Self) -> bool,
    ) -> Result<(Vec<String>, Option<String>)> {
        let parts = paging.linked::<Self, _>(cx, &cx.get::<Cluster>(cluster)?.name);
        let (parts, token) = paging.by_id(parts.filter(|part| keeps(part)))?;
        Ok((parts.iter().map(|part| part.name().to_owned()).collect(), token))
    }
}
