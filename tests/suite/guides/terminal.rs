//! One bash that stays open, so that its variables and folder last from one block to the next.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use recado_tests::*;

pub struct Terminal {
    bash: Child,
    /// The program's link, the commands and their output, all kept out of the reader's folder.
    scratch: Folder,
}

impl Terminal {
    pub fn open(folder: &Path) -> Self {
        let scratch = Folder::temporary();
        symlink(Server::binary().canonicalize().unwrap(), scratch.path.join("recado")).unwrap();
        let path = format!("{}:{}", scratch.path.display(), std::env::var("PATH").unwrap());
        let mut bash = Command::new("bash");
        bash.args(["-euo", "pipefail", "-O", "inherit_errexit"]).current_dir(folder);
        bash.env_clear().env("PATH", path).env("SCRATCH", &scratch.path);
        Self { bash: bash.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(), scratch }
    }

    /// Gives all that they print. A command that fails ends the shell, and the test.
    pub fn run(&mut self, commands: &str) -> String {
        std::fs::write(self.scratch.path.join("commands"), commands).unwrap();
        let typed = r#"source "$SCRATCH/commands" </dev/null >"$SCRATCH/output" 2>&1; echo"#;
        writeln!(self.bash.stdin.as_mut().unwrap(), "{typed}").unwrap();
        let is_alive = BufReader::new(self.bash.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap() > 0;
        let output = std::fs::read_to_string(self.scratch.path.join("output")).unwrap();
        assert!(is_alive, "one of these failed:\n{commands}\nThey printed:\n{output}");
        output
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // Waiting closes the input first.
        let _ = self.bash.wait();
    }
}
