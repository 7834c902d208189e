//! Plays a disruption several times, with other ties and timing, to tell a certain end from a racy one.

use std::rc::Rc;

use super::definition::Definition;
use super::stored::Stored;
use super::world::World;
use crate::collections::Order;
use crate::forecasts::placement::cluster::Cluster;

const MAX_REPLAYS: u64 = 48;
const MIN_REPLAYS: u64 = 2;

/// In pairs of pod and node, for all the replays of one call.
pub(super) const EFFORT: u64 = 400_000;

pub(super) trait Script<'a> {
    /// What a play leaves beside its world.
    type Progress;
    /// What two plays have to agree in.
    type End: PartialEq;

    fn applied(&self) -> &[Rc<Definition<'a>>] {
        &[]
    }

    fn play(&self, world: &mut World<'_, 'a>) -> Self::Progress;

    fn end(&self, world: &World<'_, 'a>, progress: &Self::Progress) -> Self::End;

    /// Whether nothing was held up or lost on the way.
    fn is_smooth(&self, end: &Self::End) -> bool;
}

pub(super) struct Ends<End> {
    pub(super) usual: End,
    /// The more frequent first.
    pub(super) others: Vec<End>,
}

/// Gives the end of one play to `look`, and then undoes it.
pub(super) fn once<'a, S: Script<'a>, T>(
    stored: &Stored<'a>,
    cluster: &mut Cluster,
    script: &S,
    seed: u64,
    look: impl FnOnce(&mut World<'_, 'a>, S::Progress) -> T,
) -> T {
    cluster.trial(|cluster| {
        let mut world = World::new(stored, cluster, seed, script.applied());
        let progress = script.play(&mut world);
        look(&mut world, progress)
    })
}

/// Describes the most frequent end, and gives all that were seen.
pub(super) fn describe<'a, S: Script<'a>, T>(
    stored: &Stored<'a>,
    cluster: &mut Cluster,
    script: &S,
    effort: u64,
    mut tell: impl FnMut(&mut World<'_, 'a>, &S::Progress) -> T,
) -> (T, Ends<S::End>) {
    let (told, first, replays) = once(stored, cluster, script, 0, |world, progress| {
        let end = script.end(world, &progress);
        // Where every pod had more nodes than there are pods to take them, no order can leave one without.
        let is_roomy = script.is_smooth(&end)
            && world.least_choice > world.pods.iter().filter(|pod| pod.incoming.is_some()).count();
        (
            tell(world, &progress),
            end,
            if is_roomy { 0 } else { (effort / world.work.max(1)).clamp(MIN_REPLAYS, MAX_REPLAYS) },
        )
    });
    let mut ends = vec![(1, 0, first)];
    for seed in 1..=replays {
        let end = once(stored, cluster, script, seed, |world, progress| script.end(world, &progress));
        match ends.iter_mut().find(|(.., known)| *known == end) {
            Some((count, ..)) => *count += 1,
            None => ends.push((1, seed, end)),
        }
    }
    ends.order_by_key(|&(count, ..)| std::cmp::Reverse(count));
    let (_, seed, usual) = ends.remove(0);
    let told =
        if seed == 0 { told } else { once(stored, cluster, script, seed, |world, progress| tell(world, &progress)) };
    (told, Ends { usual, others: ends.into_iter().map(|(.., end)| end).collect() })
}
