//! The version of a snapshot and of a host's state.

use serde::{Deserialize, Deserializer, Serialize, de};

/// Reading one refuses a version that is not known, before the rest can be misread.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Version(pub(super) u32);

/// The one that is written. All from 1 up to it are read.
pub(super) const CURRENT: Version = Version(1);

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let known = CURRENT.0;
        match u32::deserialize(deserializer)
            .map_err(|_| de::Error::custom("its version is missing, or is not a whole number"))?
        {
            0 => Err(de::Error::custom("it has format version 0, which no forbear writes")),
            found if found > known => Err(de::Error::custom(format_args!(
                "it has format version {found}, from a newer forbear; this one reads version {known}"
            ))),
            found => Ok(Self(found)),
        }
    }
}
