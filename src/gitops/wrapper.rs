//! Charts that pin other charts, where nothing in the repository says how they are installed.

use super::index::Index;
use super::tree::{file_name, join, parent, shown};
use super::{ChartSource, Inventory, Owner, Place, Release, Resolver, Tool};
use crate::chart::Dependency;

pub fn resolve(resolver: &Resolver, index: &Index, found: &Inventory) -> Inventory {
    let (tree, mut inventory) = (&resolver.tree, Inventory::default());
    for folder in index.charts.iter().filter(|folder| !found.claimed.contains(*folder)) {
        let place = Place::file(&join(folder, "Chart.yaml").unwrap_or_default());
        let chart = ChartSource::local(tree, folder);
        if let Ok(ChartSource::Local { metadata, .. }) = &chart {
            let is_remote = |it: &Dependency| !it.repository.is_empty() && it.local_path().is_none();
            if metadata["type"] == "library" || !Dependency::list(metadata).iter().any(is_remote) {
                continue;
            }
        }
        // An ApplicationSet over folders names the release and its namespace like this.
        let release = chart.map(|chart| {
            let name = if folder.is_empty() { chart.name() } else { file_name(folder).to_owned() };
            Release::new(Tool::Wrapper, &name, &name, chart, place.clone())
        });
        let cluster = shown(parent(folder));
        let owners = [Owner::new(cluster, format!("the chart {}", shown(folder)))];
        inventory.add_release(release, (cluster, &owners), place, || Some(tree.digest([folder.as_str()])));
    }
    inventory
}
