 ;; Takes the place of `memory.copy`, which calls out of the module however few the bytes. Up to 64 are copied as
 ;; pieces that may overlap, all read before any is written. It is not in Rust because it must not touch the stack:
 ;; a function that calls nothing keeps its frame there without claiming it.
 (func $copy_memory (param $to i32) (param $from i32) (param $length i32)
  (local $last i32) (local $narrow i64) (local $wide v128) (local $second v128) (local $third v128)
  (if (i32.lt_u (local.get $length) (i32.const 16)) (then
   (if (i32.ge_u (local.get $length) (i32.const 8)) (then
    (local.set $last (i32.sub (local.get $length) (i32.const 8)))
    (local.set $narrow (i64.load (i32.add (local.get $from) (local.get $last))))
    (i64.store (local.get $to) (i64.load (local.get $from)))
    (i64.store (i32.add (local.get $to) (local.get $last)) (local.get $narrow))
    (return)))
   (if (i32.ge_u (local.get $length) (i32.const 4)) (then
    (local.set $last (i32.sub (local.get $length) (i32.const 4)))
    (local.set $narrow (i64.load32_u (i32.add (local.get $from) (local.get $last))))
    (i32.store (local.get $to) (i32.load (local.get $from)))
    (i64.store32 (i32.add (local.get $to) (local.get $last)) (local.get $narrow))
    (return)))
   (if (i32.ge_u (local.get $length) (i32.const 2)) (then
    (local.set $last (i32.sub (local.get $length) (i32.const 2)))
    (local.set $narrow (i64.load16_u (i32.add (local.get $from) (local.get $last))))
    (i32.store16 (local.get $to) (i32.load16_u (local.get $from)))
    (i64.store16 (i32.add (local.get $to) (local.get $last)) (local.get $narrow))
    (return)))
   (if (local.get $length) (then (i32.store8 (local.get $to) (i32.load8_u (local.get $from)))))
   (return)))
  (if (i32.gt_u (local.get $length) (i32.const 64)) (then
   (memory.copy (local.get $to) (local.get $from) (local.get $length))
   (return)))
  (local.set $last (i32.sub (local.get $length) (i32.const 16)))
  (local.set $wide (v128.load (i32.add (local.get $from) (local.get $last))))
  (if (i32.le_u (local.get $length) (i32.const 32))
   (then (v128.store (local.get $to) (v128.load (local.get $from))))
   (else
    (local.set $length (i32.sub (local.get $length) (i32.const 32)))
    (local.set $second (v128.load offset=16 (local.get $from)))
    (local.set $third (v128.load (i32.add (local.get $from) (local.get $length))))
    (v128.store (local.get $to) (v128.load (local.get $from)))
    (v128.store offset=16 (local.get $to) (local.get $second))
    (v128.store (i32.add (local.get $to) (local.get $length)) (local.get $third))))
  (v128.store (i32.add (local.get $to) (local.get $last)) (local.get $wide))
 )
