//! The order in which presets are written into a pod, and what becomes of them in a conflict.

use super::conflict::Conflict;
use super::draft::{Draft, MAX_BYTES};
use super::lists::{Addition, ListConflict, Plan, PresetEntries};
use super::merge::Merge;
use super::{Offer, OnConflict, pod_default, refusals};
use crate::json::Json;
use crate::kubernetes::openapi::{Type, types};

type Applied<'a> = Result<(), Box<Conflict<'a>>>;

impl<'a> Draft<'_, 'a> {
    /// Writes all the `skip` presets or none of them (`safeToApplyPodPresetsOnPod`), and then the `keep` ones.
    ///
    /// `offers` has the `skip` presets first. The error says why those were left out.
    pub(super) fn apply(&mut self, offers: &[Offer<'a>]) -> Applied<'a> {
        let attempt = self.write_all(offers).and_then(|()| self.satisfy_server(offers));
        if attempt.is_err() {
            self.roll_back_to(0);
            self.agreed.clear();
            self.kept.iter_mut().for_each(Vec::clear);
            self.bytes = 0;
            let (_, keeping) = self.split(offers);
            self.write_all(keeping).and_then(|()| self.satisfy_server(keeping))?;
        }
        attempt
    }

    /// The `skip` presets, and the `keep` ones.
    pub(super) fn split<'o>(&self, offers: &'o [Offer<'a>]) -> (&'o [Offer<'a>], &'o [Offer<'a>]) {
        offers.split_at(offers.partition_point(|offer| self.mode_of(offer.preset) == OnConflict::Skip))
    }

    /// Sidecars come before the container parts that they are to get, so that a second pass finds nothing to add.
    pub(super) fn write_all(&mut self, offers: &[Offer<'a>]) -> Applied<'a> {
        let ((skipping, keeping), pod) = (self.split(offers), self.pod);
        for &offer in skipping {
            self.merge(offer, &types::POD_TEMPLATE_SPEC, pod.top, offer.parts.get("pod"))?;
        }
        let mut containers: Vec<_> = pod.containers().collect();
        self.write_container_parts(skipping, &containers)?;
        self.write_lists(skipping, |plan, gather| plan.add_volumes(pod, &gather("volumes")?))?;
        for &offer in keeping {
            self.merge(offer, &types::POD_TEMPLATE_SPEC, pod.top, offer.parts.get("pod"))?;
        }
        if !keeping.is_empty() && pod.containers().count() > containers.len() {
            let is_sidecar =
                |container: &Json<'a>| container.is_new() && !containers.iter().any(|old| old.is(*container));
            self.write_container_parts(skipping, &pod.containers().filter(is_sidecar).collect::<Vec<_>>())?;
            containers = pod.containers().collect();
        }
        for offer in keeping.chunks(1) {
            self.write_container_parts(offer, &containers)?;
            self.write_lists(offer, |plan, gather| plan.add_volumes(pod, &gather("volumes")?))?;
        }
        Ok(())
    }

    fn write_container_parts(&mut self, offers: &[Offer<'a>], containers: &[Json<'a>]) -> Applied<'a> {
        let has_lists =
            |offer: &Offer<'a>| ["env", "envFrom", "volumeMounts"].iter().any(|list| offer.parts.get(list).is_set());
        if offers.iter().all(|offer| offer.preset.containers.selects_all() || !has_lists(offer)) {
            if offers.iter().any(has_lists) {
                self.write_container_lists(offers, containers)?;
            }
        } else {
            for &container in containers {
                let selecting = offers.iter().copied().filter(|offer| offer.preset.containers.selects(container));
                self.write_container_lists(&selecting.collect::<Vec<_>>(), &[container])?;
            }
        }
        for &offer in offers.iter().filter(|offer| offer.preset.is_extended) {
            let (part, command) = (offer.parts.get("container"), offer.parts.get(pod_default::COMMAND));
            for &container in containers.iter().filter(|&&container| offer.preset.containers.selects(container)) {
                self.merge(offer, &types::CONTAINER, container, part)?;
                if command.is_set() && pod_default::takes_command(container) {
                    let mut merge = Merge { draft: self, preset: offer.preset, mode: OnConflict::Keep };
                    drop(merge.object(&types::CONTAINER, container, command));
                }
            }
        }
        Ok(())
    }

    fn write_container_lists(&mut self, offers: &[Offer<'a>], containers: &[Json<'a>]) -> Applied<'a> {
        self.write_lists(offers, |plan, gather| {
            let lists = [gather("env")?, gather("envFrom")?, gather("volumeMounts")?];
            for &container in containers {
                lists.iter().try_for_each(|list| list.plan_for(container, plan))?;
                if plan.bytes > MAX_BYTES {
                    break;
                }
            }
            Ok(())
        })
    }

    /// The presets all have one `onConflict`.
    fn write_lists(
        &mut self,
        offers: &[Offer<'a>],
        fill: impl FnOnce(&mut Plan<'a>, &Gather<'_, 'a>) -> Result<(), ListConflict<'a>>,
    ) -> Applied<'a> {
        let Some(first) = offers.first().filter(|_| !self.is_too_large()) else { return Ok(()) };
        let mode = self.mode_of(first.preset);
        let mut plan = Plan::new(mode);
        match fill(&mut plan, &|list| PresetEntries::gather(list, offers, mode)) {
            Ok(()) => self.carry_out(plan),
            Err(conflict) => return Err(Conflict::of_entries(self, &conflict).into()),
        }
        Ok(())
    }

    fn carry_out(&mut self, plan: Plan<'a>) {
        self.bytes += plan.bytes;
        self.agreed.extend(plan.present);
        plan.kept.iter().for_each(|conflict| self.note_kept(|draft| Conflict::of_entries(draft, conflict)));
        if !self.is_too_large() {
            for Addition { holder, list, entry } in plan.additions {
                self.push_whole(entry.preset, holder, list, entry.json);
            }
        }
    }

    fn merge(&mut self, offer: Offer<'a>, of: &'static Type, own: Json<'a>, part: Json<'a>) -> Applied<'a> {
        if !part.is_set() || self.is_too_large() {
            return Ok(());
        }
        let (preset, mode) = (offer.preset, self.mode_of(offer.preset));
        let merged = Merge { draft: self, preset, mode }.object(of, own, part);
        merged.map_err(|difference| Conflict::of_values(self, preset, &difference).into())
    }

    /// What the server would refuse is a conflict of the preset that wrote last. One with `keep` takes the value back.
    fn satisfy_server(&mut self, offers: &[Offer<'a>]) -> Applied<'a> {
        let has_devices = || self.pod.containers().any(|container| container.get("volumeDevices").is_set());
        if self.writes.is_empty() || !(offers.iter().any(|offer| offer.preset.can_break_pods) || has_devices()) {
            return Ok(());
        }
        loop {
            let (mut conflict, mut has_withdrawn) = (None, false);
            for refusal in refusals::of(self.pod, self.cluster.version) {
                let values = [refusal.other, refusal.value];
                let written = values.into_iter().filter_map(|value| Some((self.last_write_of(value)?, value)));
                // With no write to blame, the pod came that way.
                let Some((position, value)) = written.max_by_key(|(position, _)| *position) else { continue };
                let Some(preset) = self.writes.get(position).map(|write| write.preset) else { continue };
                if values.iter().any(|value| value.is_removed()) {
                } else if self.mode_of(preset) == OnConflict::Keep {
                    self.note_kept(|draft| Conflict::of_refusal(draft, preset, value, &refusal));
                    self.withdraw(position, value);
                    has_withdrawn = true;
                } else if conflict.is_none() {
                    conflict = Some(Conflict::of_refusal(self, preset, value, &refusal));
                }
            }
            if !has_withdrawn {
                return conflict.map_or(Ok(()), |conflict| Err(conflict.into()));
            }
        }
    }
}

/// Gives what the presets offer for one list.
type Gather<'g, 'a> = dyn Fn(&'static str) -> Result<PresetEntries<'a>, ListConflict<'a>> + 'g;
