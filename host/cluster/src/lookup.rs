//! Answers the module's questions from the API server, within a deadline.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use k8s_openapi::api::authentication::v1::UserInfo;
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec};
use kube::api::{Api, PostParams};
use serde_json::json;
use tokio::time::{Instant, timeout_at};
use usher_runtime::{
    AccessQuestion, Answer, Fact, GetQuestion, Knowledge, ListQuestion, Options, Outcome, Question, Verdict,
};

use crate::connection::with_timeout;
use crate::discovery::{ServedResource, describe_stale};
use crate::fields::Projection;
use crate::{Cluster, Error};

/// Enough to climb any real chain of owners. After these, everything asked is unknown.
const MAX_ROUNDS: usize = 32;
const CONCURRENT_LOOKUPS: usize = 16;

/// Calls the module until it has a verdict. No instance is held while a look-up is under way.
///
/// With a cluster, what is not loaded is asked of it for up to `timeout` in all.
pub async fn decide(
    cluster: Option<&Cluster>,
    timeout: Duration,
    options: Options,
    call: impl Fn(&Options) -> Result<Outcome, usher_runtime::Error>,
) -> Result<Verdict, usher_runtime::Error> {
    ask_until_decided(cluster, None, timeout, options, &call).await
}

/// As [`decide`], for an AdmissionReview. An owner of a new object that was seen a moment ago is not asked for again.
/// An absence is never remembered, and no denial rests on what is.
pub async fn decide_review(
    cluster: Option<&Cluster>,
    review: &[u8],
    timeout: Duration,
    options: &Options,
    call: impl Fn(&Options) -> Result<Outcome, usher_runtime::Error>,
) -> Result<Verdict, usher_runtime::Error> {
    let (started, shortcut) = (Instant::now(), Shortcut { review, is_taken: AtomicBool::new(false) });
    let verdict = ask_until_decided(cluster, Some(&shortcut), timeout, options.clone(), &call).await?;
    if verdict.allowed || !shortcut.is_taken.load(Ordering::Relaxed) {
        return Ok(verdict);
    }
    Box::pin(ask_until_decided(cluster, None, timeout.saturating_sub(started.elapsed()), options.clone(), &call)).await
}

/// The review whose owners may be answered from memory.
struct Shortcut<'r> {
    review: &'r [u8],
    is_taken: AtomicBool,
}

async fn ask_until_decided(
    cluster: Option<&Cluster>,
    shortcut: Option<&Shortcut<'_>>,
    timeout: Duration,
    mut options: Options,
    call: &impl Fn(&Options) -> Result<Outcome, usher_runtime::Error>,
) -> Result<Verdict, usher_runtime::Error> {
    if cluster.is_some() {
        options.knowledge = Knowledge::Live;
    }
    let mut deadline = None;
    for round in 0..2 * MAX_ROUNDS {
        let questions = match call(&options)? {
            Outcome::Decided(verdict) => return Ok(verdict),
            Outcome::Asks(questions) => questions,
        };
        let deadline = *deadline.get_or_insert_with(|| Instant::now() + timeout);
        let facts = questions.into_iter().map(|question| async move {
            let answer = match cluster {
                None => Answer::Unknown("there is no cluster to ask".into()),
                Some(_) if round >= MAX_ROUNDS => Answer::Unknown("it takes too many look-ups".into()),
                Some(cluster) => timeout_at(deadline, cluster.recall_or_answer(&question, shortcut))
                    .await
                    .unwrap_or_else(|_| Answer::Unknown("the API server did not answer in time".into())),
            };
            Fact { question, answer }
        });
        options.facts.extend(stream::iter(facts).buffered(CONCURRENT_LOOKUPS).collect::<Vec<_>>().await);
    }
    Err(usher_runtime::Error::Trapped("it never stops asking questions".into()))
}

impl Cluster {
    async fn recall_or_answer(&self, question: &Question, shortcut: Option<&Shortcut<'_>>) -> Answer {
        // What a delete takes along is always looked up afresh.
        let review = shortcut
            .and_then(|shortcut| str::from_utf8(shortcut.review).ok())
            .filter(|review| review.contains(r#""operation":"CREATE""#));
        let (Question::Get(get), Some(review), Some(shortcut)) = (question, review, shortcut) else {
            return Box::pin(self.answer(question)).await;
        };
        if let Some(json) = self.recent_owners.named_in(review, get) {
            shortcut.is_taken.store(true, Ordering::Relaxed);
            return Answer::Found(json);
        }
        let answer = Box::pin(self.answer(question)).await;
        if let Answer::Found(json) = &answer {
            self.recent_owners.remember(review, get, json);
        }
        answer
    }

    async fn answer(&self, question: &Question) -> Answer {
        let found = match question {
            Question::Get(GetQuestion { collection, name }) => {
                self.get(&Projection::new(collection, &self.lookups), name).await
            }
            Question::List(list) => self.items(list).await,
            Question::Kind(name) => self.kinds_named(name).await,
            Question::Access(access) => self.review_access(access).await,
        };
        match (found, question) {
            (Ok(json), _) => Answer::Found(json.into_bytes()),
            // From discovery or an access review, a 404 says nothing about what was asked.
            (Err(Error::Refused { code: 404, .. }), Question::Get(_) | Question::List(_)) => Answer::Absent,
            (Err(error), _) => Answer::Unknown(error.to_string()),
        }
    }

    async fn items(&self, ListQuestion { collection, label_selector }: &ListQuestion) -> Result<String, Error> {
        let items = self.list(&Projection::new(collection, &self.lookups), label_selector).await?;
        Ok(format!(r#"{{"items":[{}]}}"#, items.join(",")))
    }

    async fn kinds_named(&self, name: &str) -> Result<String, Error> {
        let discovery = self.discover(|discovery| discovery.named(name).next().is_some()).await?;
        let definitions: Vec<_> = discovery.named(name).map(ServedResource::as_definition).collect();
        match discovery.stale.first() {
            Some(api) if definitions.is_empty() => Err(Error::Unreachable(describe_stale(api))),
            _ => Ok(json!({"items": definitions}).to_string()),
        }
    }

    async fn review_access(&self, access: &AccessQuestion) -> Result<String, Error> {
        let review = SubjectAccessReview { spec: access_review_spec(access)?, ..SubjectAccessReview::default() };
        let reviews = Api::<SubjectAccessReview>::all(self.client.clone());
        let answered = with_timeout(reviews.create(&PostParams::default(), &review)).await?;
        serde_json::to_string(&answered.status.ok_or_else(Error::unreadable)?).map_err(|_| Error::unreadable())
    }
}

fn access_review_spec(access: &AccessQuestion) -> Result<SubjectAccessReviewSpec, Error> {
    let AccessQuestion { user, groups, user_info, verb, group, plural, subresource, namespace, name } = access.clone();
    // It is null for a request without one.
    let user_info: Option<UserInfo> = serde_json::from_str(&user_info)
        .map_err(|cause| Error::InvalidQuestion(format!("the request's userInfo is not valid: {cause}")))?;
    let UserInfo { uid, extra, .. } = user_info.unwrap_or_default();
    let attributes = ResourceAttributes {
        verb: Some(verb),
        group: Some(group),
        resource: Some(plural),
        subresource: Some(subresource),
        namespace: Some(namespace),
        name: Some(name),
        ..ResourceAttributes::default()
    };
    Ok(SubjectAccessReviewSpec {
        user: Some(user),
        groups: Some(groups),
        uid,
        extra,
        resource_attributes: Some(attributes),
        non_resource_attributes: None,
    })
}
