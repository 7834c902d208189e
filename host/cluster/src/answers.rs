//! Answers the module's questions from the API server, within a deadline.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use usher_runtime::{AccessQuestion, Answer, Fact, Knowledge, ListQuestion, Options, Outcome, Question, Verdict};

use crate::api::Detail;
use crate::discovery::Served;
use crate::trim::trim;
use crate::{Cluster, Error};

/// Enough to climb any real chain of owners. After these, everything asked is unknown.
const MOST_ROUNDS: usize = 32;
const CONCURRENT_LOOKUPS: usize = 16;

/// Calls the module until it has a verdict. No instance is held while a look-up is under way.
///
/// With a cluster, what is not loaded is asked of it for up to `patience` in all.
pub async fn decide(
    cluster: Option<&Cluster>,
    patience: Duration,
    mut options: Options,
    call: impl Fn(&Options) -> Result<Outcome, usher_runtime::Error>,
) -> Result<Verdict, usher_runtime::Error> {
    if cluster.is_some() {
        options.knowledge = Knowledge::Live;
    }
    let mut deadline = None;
    for round in 0..2 * MOST_ROUNDS {
        let questions = match call(&options)? {
            Outcome::Decided(verdict) => return Ok(verdict),
            Outcome::Asks(questions) => questions,
        };
        let deadline = *deadline.get_or_insert_with(|| Instant::now() + patience);
        let cluster = cluster.filter(|_| round < MOST_ROUNDS);
        let facts = questions.into_iter().map(|question| async move {
            let answer = match cluster {
                Some(cluster) => timeout_at(deadline, cluster.answer(&question))
                    .await
                    .unwrap_or_else(|_| Answer::Unknown("the API server did not answer in time".into())),
                None => Answer::Unknown("it takes too many look-ups".into()),
            };
            Fact { question, answer }
        });
        options.facts.extend(stream::iter(facts).buffered(CONCURRENT_LOOKUPS).collect::<Vec<_>>().await);
    }
    Err(usher_runtime::Error::Trapped("it never stops asking questions".into()))
}

impl Cluster {
    async fn answer(&self, question: &Question) -> Answer {
        let text = |json: Value| json.to_string();
        let found = match question {
            Question::Get(get) => {
                let detail = if get.collection.kind == "PriorityClass" { Detail::Whole } else { Detail::Metadata };
                self.get(&get.collection, &get.name, detail).await.map(text)
            }
            Question::List(list) => self.items(list).await,
            Question::Kind(name) => self.kinds_named(name).await.map(text),
            Question::Access(access) => self.review_access(access).await.map(text),
        };
        match found {
            Ok(json) => Answer::Found(json.into_bytes()),
            Err(error) if error.is_not_found() => Answer::Absent,
            Err(error) => Answer::Unknown(error.to_string()),
        }
    }

    /// As JSON text, which takes a fraction of the memory of a tree.
    async fn items(&self, ListQuestion { collection, label_selector }: &ListQuestion) -> Result<String, Error> {
        let detail =
            if matches!(&*collection.kind, "Pod" | "PriorityClass") { Detail::Whole } else { Detail::Metadata };
        let mut items = Vec::new();
        let take = |mut object: Value| {
            trim(&mut object);
            if let Some(spec) = object.get_mut("spec").and_then(Value::as_object_mut) {
                spec.retain(|key, _| key == "priorityClassName");
            }
            items.push(object.to_string());
        };
        self.list(collection, label_selector, detail, take).await?;
        Ok(format!(r#"{{"items":[{}]}}"#, items.join(",")))
    }

    async fn kinds_named(&self, name: &str) -> Result<Value, Error> {
        let is_named = |served: &&Served| served.kind.eq_ignore_ascii_case(name) || served.collection().plural == name;
        let catalogue = self.catalogue(|catalogue| catalogue.served.iter().any(|served| is_named(&served))).await?;
        let definitions: Vec<_> = catalogue.served.iter().filter(is_named).map(Served::as_definition).collect();
        match catalogue.stale.first().filter(|_| definitions.is_empty()) {
            Some(group) => Err(Error::Unreachable(format!("the API {group} does not answer"))),
            None => Ok(json!({"items": definitions})),
        }
    }

    async fn review_access(&self, access: &AccessQuestion) -> Result<Value, Error> {
        let AccessQuestion { user, groups, user_info, verb, group, plural, subresource, namespace, name } = access;
        let user_info: Value = serde_json::from_str(user_info).unwrap_or_default();
        let attributes = json!({"verb": verb, "group": group, "resource": plural, "subresource": subresource, "namespace": namespace, "name": name});
        let spec = json!({"user": user, "groups": groups, "uid": user_info["uid"], "extra": user_info["extra"], "resourceAttributes": attributes});
        let review = json!({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec});
        let request = http::Request::post("/apis/authorization.k8s.io/v1/subjectaccessreviews")
            .header(http::header::CONTENT_TYPE, "application/json");
        Ok(self.send(request, review.to_string().into_bytes()).await?["status"].clone())
    }
}
