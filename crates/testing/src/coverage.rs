//! Notes which actions the tests have seen succeed, in the file that `cargo xtask test` names and then checks.

use std::collections::BTreeSet;
use std::env;
use std::fs::File;
use std::io::Write;
use std::sync::{LazyLock, Mutex};

use mocklord_core::service::Services;

struct Log {
    file: File,
    written: BTreeSet<String>,
}

static LOG: LazyLock<Option<Mutex<Log>>> = LazyLock::new(|| {
    let file = File::options().append(true).open(env::var_os("MOCKLORD_ACTION_LOG")?).unwrap();
    Some(Mutex::new(Log { file, written: BTreeSet::new() }))
});

impl Log {
    fn write(&mut self, verb: &str, service: &str, action: &str) -> bool {
        let line = format!("{verb} {service}:{action}\n");
        let is_new = self.written.insert(line.clone());
        if is_new {
            self.file.write_all(line.as_bytes()).unwrap();
        }
        is_new
    }
}

/// Writes `succeeded service:Action`, and `built service:Action` for every action of the server's services.
pub fn note_success(services: Services, name: &str) {
    let Some(log) = &*LOG else { return };
    let (service, action) = super::find(services, name);
    let mut log = log.lock().unwrap();
    if log.write("succeeded", service.model.name, action.name) {
        for service in services.iter() {
            for action in service.actions.keys() {
                log.write("built", service.model.name, action);
            }
        }
    }
}
