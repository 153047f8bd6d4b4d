//! The bytes of dense elements. A model's weights take megabytes, so attributes that differ only in shape share them.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::fast::RandomState;

/// The bytes in an [`AttrKind::Dense`](crate::AttrKind::Dense). It acts as a `Box<[u8]>` whose clones copy nothing.
#[derive(Clone, Eq)]
pub struct DenseData(Arc<(Box<[u8]>, OnceLock<u64>)>);

impl From<Vec<u8>> for DenseData {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Arc::new((bytes.into(), OnceLock::new())))
    }
}

impl Deref for DenseData {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0.0
    }
}

impl DerefMut for DenseData {
    fn deref_mut(&mut self) -> &mut [u8] {
        let (bytes, hash) = Arc::make_mut(&mut self.0);
        hash.take();
        bytes
    }
}

impl<'a> IntoIterator for &'a DenseData {
    type Item = &'a u8;
    type IntoIter = std::slice::Iter<'a, u8>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for DenseData {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

/// The bytes are hashed once, so interning them under another type does not read them.
impl Hash for DenseData {
    fn hash<S: Hasher>(&self, state: &mut S) {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        self.0.1.get_or_init(|| HASHER.hash_one(&**self)).hash(state);
    }
}

impl fmt::Debug for DenseData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
