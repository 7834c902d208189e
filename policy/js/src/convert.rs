//! Plain JavaScript values in and out, without ever rounding an integer.

use std::fmt::Display;

use js_sys::{Array, Date, Object, Reflect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use usher_core::{Failure, FailureCode};
use wasm_bindgen::{JsCast, JsValue};

/// The largest integer that a `number` holds exactly.
const SAFE: i64 = (1 << 53) - 1;

/// Also what ends an object that contains itself.
const MOST_NESTING: usize = 100;

/// Becomes an `Error` with a `code`.
pub struct Thrown {
    code: &'static str,
    message: String,
}

impl Thrown {
    pub(crate) fn input(message: impl Display) -> Self {
        Self { code: "invalidInput", message: message.to_string() }
    }

    pub(crate) fn denied(message: String) -> Self {
        Self { code: "denied", message }
    }
}

impl From<Failure> for Thrown {
    fn from(Failure { code, message }: Failure) -> Self {
        let code = match code {
            FailureCode::InvalidInput => "invalidInput",
            FailureCode::InvalidCluster => "invalidCluster",
            FailureCode::NotFound => "notFound",
            FailureCode::Ambiguous => "ambiguous",
        };
        Self { code, message }
    }
}

impl From<serde_json::Error> for Thrown {
    fn from(error: serde_json::Error) -> Self {
        Self::input(error)
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown { code, message }: Thrown) -> Self {
        let error = js_sys::Error::new(&message);
        error.set_name("UsherError");
        // Setting a property of a new Error cannot fail.
        let _ = Reflect::set(&error, &"code".into(), &code.into());
        error.into()
    }
}

pub(crate) fn string_of(value: &JsValue, name: &str) -> Result<String, Thrown> {
    value.as_string().ok_or_else(|| Thrown::input(format_args!("{name} must be a string")))
}

/// As `JSON.stringify` sees a value, but with `bigint` and without guessing at a rounded `number`.
fn read(value: &JsValue, depth: usize) -> Result<Value, String> {
    let below = |key: &dyn Display, member: &JsValue| {
        read(member, depth + 1).map_err(|cause| if depth < 12 { format!("/{key}{cause}") } else { cause })
    };
    if let Some(text) = value.as_string() {
        Ok(text.into())
    } else if let Some(number) = value.as_f64() {
        match number {
            _ if number.fract() == 0.0 && number.abs() <= SAFE as f64 => Ok((number as i64).into()),
            _ if number.abs() <= SAFE as f64 => Ok(number.into()),
            _ => Err(format!(": {number} is not exact as a number; give an integer beyond 2^53 as a bigint")),
        }
    } else if let Some(flag) = value.as_bool() {
        Ok(flag.into())
    } else if value.is_null_or_undefined() {
        Ok(Value::Null)
    } else if value.is_bigint() {
        i64::try_from(value.clone()).map(Value::from).map_err(|_| ": the bigint is beyond int64".into())
    } else if depth > MOST_NESTING {
        Err(format!(": it is nested more than {MOST_NESTING} deep, or contains itself"))
    } else if let Some(array) = value.dyn_ref::<Array>() {
        array.iter().enumerate().map(|(index, item)| below(&index, &item)).collect()
    } else if let Some(date) = value.dyn_ref::<Date>() {
        Ok(date.to_json().as_string().into())
    } else if value.is_object() && !value.is_instance_of::<js_sys::Map>() && !value.is_instance_of::<js_sys::Set>() {
        let member = |key: JsValue| {
            let (name, member) = (key.as_string().unwrap_or_default(), Reflect::get(value, &key).ok()?);
            (!member.is_undefined()).then(|| below(&name, &member).map(|member| (name, member)))
        };
        Object::keys(value.unchecked_ref::<Object>()).iter().filter_map(member).collect()
    } else {
        Err(": it is not plain data".into())
    }
}

pub(crate) fn value_of(value: JsValue) -> Result<Value, Thrown> {
    read(&value, 0).map_err(|cause| Thrown::input(cause.trim_start_matches(": ")))
}

pub(crate) fn json_of(object: JsValue) -> Result<String, Thrown> {
    Ok(value_of(object)?.to_string())
}

pub(crate) fn json_of_each(objects: JsValue) -> Result<Vec<String>, Thrown> {
    objects
        .dyn_into::<Array>()
        .map_err(|_| Thrown::input("expected an array of objects"))?
        .iter()
        .map(json_of)
        .collect()
}

pub(crate) fn from_js<T: DeserializeOwned + Default>(options: JsValue) -> Result<T, Thrown> {
    let options = serde_json::from_value::<Option<T>>(value_of(options)?);
    Ok(options.map_err(|error| Thrown::input(format_args!("bad options: {error}")))?.unwrap_or_default())
}

/// For results that hold no Kubernetes object, and so no large integer.
pub(crate) fn plain(result: &impl Serialize) -> Result<JsValue, Thrown> {
    result.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).map_err(Thrown::input)
}

pub(crate) fn value_to_js(value: &Value) -> JsValue {
    match value {
        Value::Null => JsValue::NULL,
        Value::Bool(flag) => (*flag).into(),
        Value::String(text) => text.into(),
        Value::Number(number) => match number.as_i64().filter(|integer| !(-SAFE..=SAFE).contains(integer)) {
            Some(large) => large.into(),
            None => number.as_f64().into(),
        },
        Value::Array(items) => items.iter().map(value_to_js).collect::<Array>().into(),
        Value::Object(members) => {
            // Unlike assignment, this keeps a key named `__proto__` as data.
            let entries: Array =
                members.iter().map(|(key, member)| Array::of2(&key.into(), &value_to_js(member))).collect();
            Object::from_entries(&entries).map_or(JsValue::NULL, Into::into)
        }
    }
}
