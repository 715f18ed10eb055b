//! Results kept between runs. A missing, corrupt or unwritable entry only costs time.

use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::value::digest;

const MAX_BYTES: u64 = 100 << 20;
const MAX_ENTRIES: usize = 5000;
const RENDER_PREFIX: &str = "render-";

/// The default keeps nothing.
#[derive(Debug, Clone, Default)]
pub struct Cache {
    folder: Option<PathBuf>,
    /// Starts the names of its entries.
    prefix: &'static str,
}

impl Cache {
    pub fn of_user() -> Self {
        let folder = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let home = folder("XDG_CACHE_HOME")
            .or_else(|| folder("LOCALAPPDATA"))
            .or_else(|| Some(folder("HOME")?.join(".cache")));
        Self { folder: home.map(|home| home.join("chartgate")), prefix: "" }
    }

    /// Its entries are large and save less, so they go before any other.
    pub fn for_renders(&self) -> Self {
        Self { prefix: RENDER_PREFIX, ..self.clone() }
    }

    pub fn is_on(&self) -> bool {
        self.folder.is_some()
    }

    /// `key` has to spell out everything that the result depends on, besides chartgate's own code.
    fn entry(&self, key: &str) -> Option<(PathBuf, String)> {
        let name = digest([env!("CHARTGATE_BUILD"), key]);
        Some((self.folder.as_ref()?.join([self.prefix, &name].concat()), name))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_slice(&self.get_bytes(key)?).ok()
    }

    pub fn put(&self, key: &str, value: &impl Serialize) -> Option<()> {
        self.put_bytes(key, &serde_json::to_vec(value).ok()?)
    }

    pub fn get_bytes(&self, key: &str) -> Option<Vec<u8>> {
        let (path, name) = self.entry(key)?;
        let mut checksum = std::fs::read(&path).ok()?;
        let content = checksum.split_off(checksum.iter().position(|byte| *byte == b'\n')? + 1);
        // The entries that were used last are the last to go.
        std::fs::File::options().append(true).open(&path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        (checksum.trim_ascii_end() == digest([name.as_bytes(), &content]).as_bytes()).then_some(content)
    }

    pub fn put_bytes(&self, key: &str, content: &[u8]) -> Option<()> {
        let (path, name) = self.entry(key)?;
        std::fs::create_dir_all(path.parent()?).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
        writeln!(file, "{}", digest([name.as_bytes(), content])).ok()?;
        file.write_all(content).ok()?;
        file.persist(path).ok().map(drop)
    }

    pub fn trim(&self) -> Option<()> {
        let entries = std::fs::read_dir(self.folder.as_ref()?).ok()?.flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let own = name.strip_prefix(RENDER_PREFIX).unwrap_or(&name);
            let is_ours =
                name.starts_with(".tmp") || (own.len() == 64 && own.bytes().all(|byte| byte.is_ascii_hexdigit()));
            let file = entry.metadata().ok().filter(|_| is_ours)?;
            Some(((own != name, std::cmp::Reverse(file.modified().ok()?)), file.len(), entry.path()))
        });
        let mut total = 0;
        for (position, (_, length, path)) in itertools::sorted(entries).enumerate() {
            total += length;
            if total > MAX_BYTES || position >= MAX_ENTRIES {
                std::fs::remove_file(path).ok();
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_entry_is_a_miss_and_old_entries_go() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: Some(folder.path().to_owned()), prefix: "" };
        cache.put("key", &41);
        assert_eq!(cache.get("key"), Some(41));
        let path = cache.entry("key").unwrap().0;
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("\n41", "\n42")).unwrap();
        assert_eq!(cache.get::<i32>("key"), None);

        let large = std::fs::File::create(&path).unwrap();
        large.set_len(MAX_BYTES).unwrap();
        large.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        cache.put("new", &1);
        cache.trim();
        assert_eq!((path.exists(), cache.get("new")), (false, Some(1)));
    }
}
