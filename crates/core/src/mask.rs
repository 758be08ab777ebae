//! Public IDs: an ID's 64 bits, enciphered, and written as a prefix and 13 digits of base 32.
//!
//! The cipher is Speck64/128, and its key is the first 16 bytes of the HMAC-SHA-256 of the prefix
//! under the secret. Bytes are big-endian. Applications hold these texts, so none of it may change.
//!
//! The key is derived anew for each call. A cache would have to compare secrets, and the time that
//! this takes could tell one role about another role's secret.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use speck_cipher::Speck64_128;
use speck_cipher::cipher::{BlockCipherDecrypt, BlockCipherEncrypt};

use crate::base32;
use crate::error::{MAX_PREFIX_BYTES, MaskError, SECRET_BYTES};
use crate::layout::{LayoutError, MAX_BASE32_BYTES};

/// The permutation for one secret and one prefix.
pub struct Mask {
    cipher: Speck64_128,
    /// In lower case, without the underscore that follows it. It may be empty.
    prefix: String,
}

impl Mask {
    /// Checks both. The prefix's case, the spaces around it and a last underscore make no difference.
    pub fn new(secret: &[u8], prefix: &[u8]) -> Result<Self, MaskError> {
        if !SECRET_BYTES.contains(&secret.len()) {
            return Err(MaskError::SecretLength(secret.len()));
        }
        let prefix = clean_prefix(prefix).ok_or(MaskError::Prefix)?;
        let mac = Hmac::<Sha256>::new_from_slice(secret).expect("HMAC takes any key");
        let key = mac.chain_update(&prefix).finalize().into_bytes();
        let cipher = Speck64_128::new_from_slice(&key[..16]).expect("that is its key's length");
        Ok(Self { cipher, prefix })
    }

    /// The public ID of any number.
    pub fn mask(&self, id: i64) -> String {
        let mut block = id.to_be_bytes().into();
        self.cipher.encrypt_block(&mut block);
        let digits = base32::digits_of(u64::from_be_bytes(block.into()));
        let digits = str::from_utf8(&digits).expect("digits are ASCII");
        match self.prefix.as_str() {
            "" => digits.to_owned(),
            prefix => [prefix, "_", digits].concat(),
        }
    }

    /// The number that `text` stands for. Any 64 bits decipher to some number, even if no such
    /// public ID was ever given out.
    pub fn unmask(&self, text: &[u8]) -> Result<i64, MaskError> {
        if text.len() > MAX_BASE32_BYTES {
            return Err(MaskError::Digits(LayoutError::Base32TooLong(text.len())));
        }
        let underscore = text.iter().rposition(|&byte| byte == b'_');
        let (prefix, digits) = text.split_at(underscore.map_or(0, |place| place + 1));
        if clean_prefix(prefix).as_ref() != Some(&self.prefix) {
            return Err(MaskError::OtherPrefix(self.prefix.clone()));
        }
        let number = base32::number_of(digits).map_err(MaskError::Digits)?;
        let bits = u64::try_from(number).map_err(|_| MaskError::FirstDigit)?;
        let mut block = bits.to_be_bytes().into();
        self.cipher.decrypt_block(&mut block);
        Ok(i64::from_be_bytes(block.into()))
    }
}

fn clean_prefix(text: &[u8]) -> Option<String> {
    let text = str::from_utf8(text).ok()?;
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let text = text.strip_suffix('_').unwrap_or(text);
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphanumeric());
    let is_valid =
        text.is_empty() || text.len() <= MAX_PREFIX_BYTES && text.split('_').all(is_word);
    is_valid.then(|| text.to_ascii_lowercase())
}
