//! The WIT interface `presets`.

use super::answers::GivenAnswers;
use super::registry::{self, DECODING};
use super::{Engine, request};
use crate::framework::api::{Failure, Options};
use crate::framework::review::Review;
use crate::json;
use crate::subjects::preset::api::PodPresets;
use crate::subjects::preset::explain;

impl Engine {
    /// Says what each preset does to a manifest's pod, or to each of its templates.
    pub fn explain_presets(
        &mut self,
        object: &[u8],
        namespace: &str,
        complete: bool,
    ) -> Result<Vec<PodPresets>, Failure> {
        self.arena.reset();
        let (answers, options) = (GivenAnswers::new(&[]), Options::offline(complete));
        let facts = self.facts(options.knowledge, &answers);
        let request = request::from_manifest(json::parse(&self.arena, object)?, namespace, &options, facts.objects())?;
        let review = Review::new(request, &facts);
        registry::run(DECODING, &review);
        if let Some(found) = review.report.take().into_iter().find(|found| !found.rule.is_added()) {
            return Err(Failure::input(format!("{}: {}; {}", found.path.dotted, found.message, found.help)));
        }
        Ok(review.pods.iter().map(|&pod| explain::of_pod(&review, pod)).collect())
    }
}
