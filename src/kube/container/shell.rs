//! Finds the script in a command line, whose syntax is not the kubelet's or a flag parser's.

const INTERPRETERS: [&str; 11] =
    ["sh", "bash", "ash", "dash", "zsh", "ksh", "python", "python3", "pwsh", "powershell", "powershell.exe"];

/// Which of these words is the script of `sh -c SCRIPT`, however the shell is reached.
pub fn script_position(words: &[impl AsRef<str>]) -> Option<usize> {
    let word = |position: usize| words.get(position).map(AsRef::as_ref);
    let is_interpreter = |word: &str| INTERPRETERS.contains(&word.rsplit('/').next().unwrap_or(word));
    let mut position = match words.iter().position(|word| is_interpreter(word.as_ref())) {
        Some(shell) => shell + 1,
        // The image's entry point is the shell, unless `-c` names a config file.
        None if word(0)?.starts_with('-') && word(1)?.contains(char::is_whitespace) => 0,
        None => return None,
    };
    let mut takes_script = false;
    while let Some(options) = word(position)?.strip_prefix(['-', '+']).filter(|options| !options.contains('\n')) {
        let is_cluster = options.len() <= 6 && options.bytes().all(|byte| byte.is_ascii_lowercase());
        takes_script |= is_cluster && options.contains('c') || options.eq_ignore_ascii_case("command");
        position += if is_cluster && options.ends_with('o') { 2 } else { 1 };
    }
    takes_script.then_some(position)
}

/// The words of the script's last command, which is the one that keeps running. Empty if that cannot be told.
pub(super) fn last_command(script: &str) -> Vec<String> {
    let joined = script.replace("\\\n", " ");
    let line = joined.lines().map(str::trim).rfind(|line| !line.is_empty() && !line.starts_with('#'));
    let words = line.and_then(shlex::split).unwrap_or_default();
    let start = words.iter().rposition(|word| word == "&&" || word.ends_with(';')).map_or(0, |end| end + 1);
    words.into_iter().skip(start).take_while(|word| !word.starts_with(['|', '>', '<', '&']) && word != "2>&1").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_script() {
        for (words, expected) in [
            (&["/bin/sh", "-c", "run"][..], Some(2)),
            (&["tini", "--", "bash", "-euo", "pipefail", "-xc", "run", "name"], Some(6)),
            (&["-ec", "run it"], Some(1)),
            (&["-c", "/etc/app.conf"], None),
            (&["--title", "two words"], None),
            (&["sh", "/start.sh", "-c", "x"], None),
            (&["sh", "-c"], None),
        ] {
            assert_eq!(script_position(words), expected, "{words:?}");
        }
    }

    #[test]
    fn takes_the_last_command() {
        let script = "set -e\nprepare --a && exec app \\\n  --b='x y' | tee log\n# done\n";
        assert_eq!(last_command(script), ["exec", "app", "--b=x y"]);
    }
}
