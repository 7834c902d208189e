//! Tells the module the time, and exports when its exemptions expire.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use tracing::error;
use usher_runtime::Error;

use super::Reloader;

const TICK: Duration = Duration::from_secs(1);

impl Reloader {
    /// Tells the module the time every second, so that exemptions end when they should.
    pub fn follow_clock(&self) {
        let reloader = self.clone();
        std::thread::spawn(move || {
            let mut has_failed = false;
            loop {
                let failure = reloader.tick().err();
                if let Some(cause) = failure.as_ref().filter(|_| !has_failed) {
                    error!(%cause, "cannot tell the module the time; retrying");
                }
                has_failed = failure.is_some();
                std::thread::sleep(if has_failed { 10 * TICK } else { TICK });
            }
        });
    }

    fn tick(&self) -> Result<(), Error> {
        self.runtime.set_time(&Timestamp::now().to_string())?;
        let exemptions = match self.runtime.in_force("", false) {
            Err(Error::MissingInterface { .. }) => return Ok(()),
            in_force => in_force?.exemptions,
        };
        let mut next: BTreeMap<String, Timestamp> = BTreeMap::new();
        for exemption in exemptions.into_iter().filter(|exemption| !exemption.has_expired) {
            if let Some(end) = exemption.expires.and_then(|end| end.parse().ok()) {
                next.entry(exemption.policy).and_modify(|known| *known = (*known).min(end)).or_insert(end);
            }
        }
        self.metrics.set_exemption_expiry(&next);
        Ok(())
    }
}
