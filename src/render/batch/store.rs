//! Keeps what templates printed, so that helm runs a template again only if one of its inputs has changed.
//!
//! The text may hold secrets. So each run is encrypted with the digest of its inputs, and only someone who could render
//! it can read it.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit, Nonce};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::base::cache::Cache;
use crate::base::memo::Memo;
use crate::base::value::digest;

const NONCE_BYTES: usize = 12;
/// A group with more runs than this loses those that were not used last time.
const MOST_RUNS: usize = 5000;

/// The default keeps nothing past the run. What is new goes to the cache when the last clone is dropped.
#[derive(Clone, Default)]
pub struct Store {
    groups: Option<Arc<Groups>>,
    /// What helm has printed of the merged values in this run, by the digest of what it merged.
    merges: Arc<Memo<String, Option<String>>>,
}

/// The runs of one template text are a group, and one entry of the cache.
struct Groups {
    cache: Cache,
    by_code: Memo<String, Mutex<Group>>,
}

#[derive(Default)]
struct Group {
    sealed: BTreeMap<String, Vec<u8>>,
    used: FxHashSet<String>,
    has_changed: bool,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Store {
    pub fn new(cache: &Cache) -> Self {
        Self {
            groups: Some(Arc::new(Groups { cache: cache.for_renders(), by_code: Memo::default() })),
            ..Self::default()
        }
    }

    pub fn is_on(&self) -> bool {
        self.groups.is_some()
    }

    fn with_group<T>(&self, code: &str, work: impl FnOnce(&mut Group) -> T) -> Option<T> {
        let groups = self.groups.as_ref()?;
        let load = || {
            let sealed = groups.cache.get_bytes(code).and_then(|bytes| postcard::from_bytes(&bytes).ok());
            Mutex::new(Group { sealed: sealed.unwrap_or_default(), ..Group::default() })
        };
        Some(work(&mut locked(&groups.by_code.get(code.to_owned(), load))))
    }

    /// Asks helm only if no run before has. `chart` and `given` stand for the chart's values and the user's.
    pub(super) fn merge(&self, chart: &str, given: &str, ask: impl FnOnce() -> Option<String>) -> Arc<Option<String>> {
        let make = || self.get(chart, given).or_else(|| ask().inspect(|printed| _ = self.put(chart, given, printed)));
        self.merges.get(digest([chart, given]), make)
    }

    pub(super) fn has(&self, code: &str, inputs: &str) -> bool {
        self.with_group(code, |group| group.sealed.contains_key(&name_and_cipher(code, inputs).0)) == Some(true)
    }

    /// `code` is the digest of the templates' text, and `inputs` that of all else that the run depends on.
    pub fn get<T: DeserializeOwned>(&self, code: &str, inputs: &str) -> Option<T> {
        let (name, cipher) = name_and_cipher(code, inputs);
        let sealed = self.with_group(code, |group| {
            group.used.insert(name.clone());
            group.sealed.get(&name).cloned()
        })??;
        let (nonce, packed) = sealed.split_at_checked(NONCE_BYTES)?;
        let (packed, mut bytes) = (cipher.decrypt(&Nonce::try_from(nonce).ok()?, packed).ok()?, Vec::new());
        DeflateDecoder::new(&packed[..]).read_to_end(&mut bytes).ok()?;
        postcard::from_bytes(&bytes).ok()
    }

    pub fn put(&self, code: &str, inputs: &str, run: &impl Serialize) -> Option<()> {
        self.groups.as_ref()?;
        let (name, cipher) = name_and_cipher(code, inputs);
        let mut packer = DeflateEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(&postcard::to_stdvec(run).ok()?).ok()?;
        let packed = packer.finish().ok()?;
        // One key may seal several texts, so the nonce follows the text.
        let nonce = &Sha256::new().chain_update(inputs).chain_update(&packed).finalize()[..NONCE_BYTES];
        let sealed = cipher.encrypt(&Nonce::try_from(nonce).ok()?, &packed[..]).ok()?;
        self.with_group(code, |group| {
            group.sealed.insert(name.clone(), [nonce, &sealed].concat());
            group.used.insert(name);
            group.has_changed = true;
        })
    }
}

fn name_and_cipher(code: &str, inputs: &str) -> (String, ChaCha20Poly1305) {
    let key: [u8; 32] = Sha256::new().chain_update(code).chain_update(inputs).finalize().into();
    (digest([key]), ChaCha20Poly1305::new(&key.into()))
}

impl Drop for Groups {
    fn drop(&mut self) {
        for (code, group) in std::mem::take(&mut self.by_code).into_entries() {
            let Group { sealed, used, has_changed: true } = &mut *locked(&group) else { continue };
            if sealed.len() > MOST_RUNS {
                sealed.retain(|name, _| used.contains(name));
            }
            postcard::to_stdvec(sealed).ok().and_then(|bytes| self.cache.put_bytes(&code, &bytes));
        }
    }
}
