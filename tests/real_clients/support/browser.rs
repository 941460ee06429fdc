//! Headless Chromium, driven over its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(60);

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--window-size=1400,900",
    "--no-first-run",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// One tab. The name `rebound.test` leads to this machine, and no other name resolves.
pub struct Browser {
    child: Child,
    commands: ChildStdin,
    messages: Receiver<Value>,
    sent: u64,
    session: Option<String>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Result<Self> {
        let profile = TempDir::new()?;
        // Chromium reads commands on descriptor 3, and answers on 4.
        let mut child = Command::new("sh")
            .args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .args(FLAGS)
            .args(geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()?;
        let (commands, answers) = child.stdin.take().zip(child.stdout.take()).context("the pipes are missing")?;
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            let mut answers =
                BufReader::new(answers).split(0).map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok());
            answers.try_for_each(|message| sender.send(message))
        });
        let mut browser = Self { child, commands, messages, sent: 0, session: None, _profile: profile };
        let target =
            browser.send("Target.createTarget", json!({"url": "about:blank"})).context("is chromium on the PATH?")?;
        let attached =
            browser.send("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}))?;
        browser.session = attached["sessionId"].as_str().map(str::to_owned);
        Ok(browser)
    }

    pub fn send(&mut self, method: &str, params: Value) -> Result<Value> {
        self.sent += 1;
        let mut command = json!({"id": self.sent, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = json!(session);
        }
        self.commands.write_all(format!("{command}\0").as_bytes())?;
        loop {
            let mut message = self.messages.recv_timeout(PATIENCE).with_context(|| format!("no answer to {method}"))?;
            if message["id"] == self.sent {
                ensure!(message["error"].is_null(), "{method} failed: {}", message["error"]);
                return Ok(message["result"].take());
            }
        }
    }

    pub fn open(&mut self, url: &str) -> Result<()> {
        self.send("Page.navigate", json!({"url": url})).map(drop)
    }

    pub fn evaluate(&mut self, script: &str) -> Result<Value> {
        let mut outcome =
            self.send("Runtime.evaluate", json!({"expression": script, "returnByValue": true, "awaitPromise": true}))?;
        ensure!(outcome["exceptionDetails"].is_null(), "{script} threw {}", outcome["exceptionDetails"]);
        Ok(outcome["result"]["value"].take())
    }

    /// Waits until the first element that the selector finds has this text in it.
    pub fn expect(&mut self, selector: &str, text: &str) -> Result<()> {
        let (script, start) = (format!("document.querySelector({selector:?})?.textContent"), Instant::now());
        loop {
            let found = self.evaluate(&script).unwrap_or_default();
            if found.as_str().is_some_and(|found| found.contains(text)) {
                return Ok(());
            }
            ensure!(start.elapsed() < PATIENCE, "expected {text:?} in {selector}, which has {found}");
            thread::sleep(Duration::from_millis(50));
        }
    }

    /// Waits until an expression is true.
    pub fn expect_true(&mut self, expression: &str) -> Result<()> {
        let start = Instant::now();
        while self.evaluate(expression).unwrap_or_default() != true {
            ensure!(start.elapsed() < PATIENCE, "{expression} never held");
            thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    pub fn click(&mut self, selector: &str) -> Result<()> {
        self.expect(selector, "")?;
        self.evaluate(&format!("document.querySelector({selector:?}).click()"))?;
        Ok(())
    }

    /// Goes to another view of the same page.
    pub fn go_to(&mut self, fragment: &str) -> Result<()> {
        self.evaluate(&format!("location.hash = {fragment:?}"))?;
        Ok(())
    }

    pub fn resize(&mut self, width: u32) -> Result<()> {
        let metrics = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.send("Emulation.setDeviceMetricsOverride", metrics)?;
        Ok(())
    }

    /// Presses keys such as `/`, `Enter` and `ArrowDown`.
    pub fn press(&mut self, keys: &[&str]) -> Result<()> {
        for &key in keys {
            let text = if key == "Enter" { "\r" } else { Some(key).filter(|key| key.len() == 1).unwrap_or_default() };
            self.send("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key, "text": text}))?;
            self.send("Input.dispatchKeyEvent", json!({"type": "keyUp", "key": key}))?;
        }
        Ok(())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Either fails only if the process is gone already.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}
