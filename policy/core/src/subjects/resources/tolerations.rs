//! The API server's DefaultTolerationSeconds plugin. No rule reads tolerations, so only the forecasts call it.

use crate::json::{Editor, Json};
use crate::kubernetes::pod::Pod;

/// It runs before the RuntimeClass is applied, whose tolerations therefore withhold nothing.
pub(crate) fn add_defaults<'a>(editor: &Editor<'a>, pod: Pod<'a>) {
    for key in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
        // Whatever its value, and so even if it tolerates nothing.
        let withholds = |own: Json<'_>| {
            [key, ""].contains(&own.get("key").text()) && matches!(own.get("effect").text(), "" | "NoExecute")
        };
        if !pod.spec.get("tolerations").items().any(withholds) {
            let toleration =
                format!(r#"{{"key":"{key}","operator":"Exists","effect":"NoExecute","tolerationSeconds":300}}"#);
            editor.push(editor.array(pod.spec, "tolerations"), editor.value(&toleration));
        }
    }
}
