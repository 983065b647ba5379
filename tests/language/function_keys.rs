//! `rsadecrypt` with one throwaway key in each of its forms.

use crate::scope::outcome;

const HELLO: &str = "pFquXT7kTmpBKjFfZ9T5oCTfQlMDVi+BvRO/LFKmR0WIrNCr8BDB4zUOMoKqm0GXI+0xFinR3roBAhaDQ00NTc/JNJvV8YwriRhi\
        12GqAT2+PdblzR/+yw4jq5GeRHzwOhf6jq85oWLIzL62x0gSuFC6B+cYabB9O/KQ5r4dFtA=";

const KEYS: &[(&str, &str)] = &[
    (
        "RSA PRIVATE",
        "MIICXAIBAAKBgQC43oo2bh0pZPSdfLbaiqkU/un8DMWn/ENTYHWjbCk8N7nNDrMb87Pos2iMumGnkfEQk4DA+FvvKqRr9e3e4myE\
        5tX7T3SflSwDJC7fRDlk9WDVbUpLmKa1UEIZi+rj8mlrARfp8R+3tRb+vuZlNR+uKR91/QQCoa9976Rvm0DyoQIDAQABAoGAXpdX\
        huQuvahvVUmj0gyS2TBZjuMGG58C392CM707GBm3UwnLcWjvzAhIXYFcSD5vZzjh71rkx2o9ORRbwuh991+M35OSgzzrDTPJvD4B\
        zp8hzQbtXjTn6Lw17vP4AutRZjVPAb+L1gIZy7K5NZ7zGVNhSNWHYm8IQOC9bYWw6zUCQQDnYthEdSwTb6zOgNMohe3sEOBSqlVo\
        pfYnLh5pEukepSWVasIruJ1APrOlgLUzyIelyl82MvXrJEZtX0Q0DwjPAkEAzIjwfERQUyQ7KmD2venkfUgEPq2x1+r2FJr/3Mq4\
        TLbI+A3AWG08sGDhL1yZoMLr3OaO8QRl5qwyk8IKkyhJjwJBAKmNBbqMPcL0RyV+wrxj/2bHKwmIJVOsoQYuxjvqjoZVL4ggla3h\
        9uC30X4KJT2PyM5Uz5Xwm8E1cKH+eATJq4MCQBeJstM6MVxAEScBXaPhZNAeF473Aj5s5cDdTZClK6x4ZIxXWMlUWOWbYI7Iw01C\
        4U3copqN/QQc0P08GWdx/XUCQDxi/auS8XGEnrF6T+CKfHtaGmWA8F2GhQS1hyBz9p2/1NrDc/+wUpCB008SOHz8Iws199nKyTFz\
        33bUmC5prt0=",
    ),
    (
        "PRIVATE",
        "MIICdgIBADANBgkqhkiG9w0BAQEFAASCAmAwggJcAgEAAoGBALjeijZuHSlk9J18ttqKqRT+6fwMxaf8Q1NgdaNsKTw3uc0Osxvz\
        s+izaIy6YaeR8RCTgMD4W+8qpGv17d7ibITm1ftPdJ+VLAMkLt9EOWT1YNVtSkuYprVQQhmL6uPyaWsBF+nxH7e1Fv6+5mU1H64p\
        H3X9BAKhr33vpG+bQPKhAgMBAAECgYBel1eG5C69qG9VSaPSDJLZMFmO4wYbnwLf3YIzvTsYGbdTCctxaO/MCEhdgVxIPm9nOOHv\
        WuTHaj05FFvC6H33X4zfk5KDPOsNM8m8PgHOnyHNBu1eNOfovDXu8/gC61FmNU8Bv4vWAhnLsrk1nvMZU2FI1YdibwhA4L1thbDr\
        NQJBAOdi2ER1LBNvrM6A0yiF7ewQ4FKqVWil9icuHmkS6R6lJZVqwiu4nUA+s6WAtTPIh6XKXzYy9eskRm1fRDQPCM8CQQDMiPB8\
        RFBTJDsqYPa96eR9SAQ+rbHX6vYUmv/cyrhMtsj4DcBYbTywYOEvXJmgwuvc5o7xBGXmrDKTwgqTKEmPAkEAqY0Fuow9wvRHJX7C\
        vGP/ZscrCYglU6yhBi7GO+qOhlUviCCVreH24LfRfgolPY/IzlTPlfCbwTVwof54BMmrgwJAF4my0zoxXEARJwFdo+Fk0B4XjvcC\
        PmzlwN1NkKUrrHhkjFdYyVRY5ZtgjsjDTULhTdyimo39BBzQ/TwZZ3H9dQJAPGL9q5LxcYSesXpP4Ip8e1oaZYDwXYaFBLWHIHP2\
        nb/U2sNz/7BSkIHTTxI4fPwjCzX32crJMXPfdtSYLmmu3Q==",
    ),
    (
        "OPENSSH PRIVATE",
        "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAlwAAAAdzc2gtcnNhAAAAAwEAAQAAAIEAuN6KNm4dKWT0\
        nXy22oqpFP7p/AzFp/xDU2B1o2wpPDe5zQ6zG/Oz6LNojLphp5HxEJOAwPhb7yqka/Xt3uJshObV+090n5UsAyQu30Q5ZPVg1W1K\
        S5imtVBCGYvq4/JpawEX6fEft7UW/r7mZTUfrikfdf0EAqGvfe+kb5tA8qEAAAH4bh4Zpm4eGaYAAAAHc3NoLXJzYQAAAIEAuN6K\
        Nm4dKWT0nXy22oqpFP7p/AzFp/xDU2B1o2wpPDe5zQ6zG/Oz6LNojLphp5HxEJOAwPhb7yqka/Xt3uJshObV+090n5UsAyQu30Q5\
        ZPVg1W1KS5imtVBCGYvq4/JpawEX6fEft7UW/r7mZTUfrikfdf0EAqGvfe+kb5tA8qEAAAADAQABAAAAgF6XV4bkLr2ob1VJo9IM\
        ktkwWY7jBhufAt/dgjO9OxgZt1MJy3Fo78wISF2BXEg+b2c44e9a5MdqPTkUW8LoffdfjN+TkoM86w0zybw+Ac6fIc0G7V405+i8\
        Ne7z+ALrUWY1TwG/i9YCGcuyuTWe8xlTYUjVh2JvCEDgvW2FsOs1AAAAQDxi/auS8XGEnrF6T+CKfHtaGmWA8F2GhQS1hyBz9p2/\
        1NrDc/+wUpCB008SOHz8Iws199nKyTFz33bUmC5prt0AAABBAOdi2ER1LBNvrM6A0yiF7ewQ4FKqVWil9icuHmkS6R6lJZVqwiu4\
        nUA+s6WAtTPIh6XKXzYy9eskRm1fRDQPCM8AAABBAMyI8HxEUFMkOypg9r3p5H1IBD6tsdfq9hSa/9zKuEy2yPgNwFhtPLBg4S9c\
        maDC69zmjvEEZeasMpPCCpMoSY8AAAAAAQID",
    ),
];

#[test]
fn rsadecrypt_reads_each_form_of_key() {
    for (kind, body) in KEYS {
        let decrypt = |text: &str, body: &str| {
            outcome(
                "1.15",
                &format!(r#"rsadecrypt("{text}", "-----BEGIN {kind} KEY-----\n{body}\n-----END {kind} KEY-----")"#),
            )
        };
        assert_eq!(decrypt(HELLO, body), "\"Hello\"");
        assert_eq!(decrypt("AAAA", body), "Error in function call");
        assert_eq!(decrypt(HELLO, &body[..200]), "Invalid function argument");
    }
}
