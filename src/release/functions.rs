//! Which release has which built-in function.

use super::{FIRST, NEVER, Release, Releases};

impl Release {
    /// Whether this release has a built-in function, given that some release does.
    pub fn has_function(self, name: &str) -> bool {
        Releases::with_function(name).contain(self)
    }
}

impl Releases {
    /// `list` and `map` are in every release: once removed, they are still there to say so.
    pub(crate) fn with_function(name: &str) -> Releases {
        let since = Releases::since;
        match name {
            "rsadecrypt" | "timeadd" => since((0, 11, 2)),
            "filebase64sha256" | "filebase64sha512" | "filemd5" | "filesha1" | "filesha256" | "filesha512" => {
                since((0, 11, 12))
            }
            "csvdecode" | "filebase64" | "fileexists" | "formatdate" | "jsondecode" | "reverse" | "setintersection"
            | "setproduct" | "setunion" | "strrev" | "templatefile" | "tobool" | "tolist" | "tomap" | "tonumber"
            | "toset" | "tostring" => since((0, 12, 0)),
            "range" | "uuidv5" | "yamldecode" | "yamlencode" => since((0, 12, 2)),
            "abspath" => since((0, 12, 4)),
            "regex" | "regexall" => since((0, 12, 7)),
            "fileset" => since((0, 12, 8)),
            "cidrsubnets" | "parseint" => since((0, 12, 10)),
            "trim" | "trimprefix" | "trimsuffix" => since((0, 12, 17)),
            "can" | "try" => since((0, 12, 20)),
            "setsubtract" => since((0, 12, 21)),
            "sum" => since((0, 13, 0)),
            "alltrue" | "anytrue" | "textdecodebase64" | "textencodebase64" => since((0, 14, 0)),
            "nonsensitive" | "one" | "sensitive" => since((0, 15, 0)),
            "endswith" | "startswith" | "timecmp" => since((1, 3, 0)),
            "plantimestamp" | "strcontains" => since((1, 5, 0)),
            "issensitive" => since((1, 8, 0)).opentofu_since((1, 7, 0)),
            "templatestring" => since((1, 9, 0)).opentofu_since((1, 7, 0)),
            "ephemeralasnull" => since((1, 10, 0)).opentofu_since((1, 11, 0)),
            "convert" => since((1, 15, 0)),
            "base64gunzip" | "cidrcontains" | "urldecode" => since(NEVER).opentofu_since((1, 7, 0)),
            _ if name.starts_with("provider::") => since((1, 8, 0)).opentofu_since((1, 10, 0)),
            _ => since(FIRST),
        }
    }
}
