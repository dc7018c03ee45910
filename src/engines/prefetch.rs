//! Hints that memory will soon be read, for kernels whose loads a CPU does not foresee. Only x86-64 is told.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::_MM_HINT_T0;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::_MM_HINT_T1;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::_mm_prefetch;

/// The bytes that one hint brings.
pub const LINE_BYTES: usize = 64;

/// Asks for the line at this address to be brought into the first-level cache, without waiting for it.
#[inline(always)]
pub fn to_first_level<T>(_address: *const T) {
    // SAFETY: every x86-64 CPU has this instruction. It changes nothing that a program sees, and faults on no address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

/// The same for the second level, which has room for lines that are needed later.
#[inline(always)]
pub fn to_second_level<T>(_address: *const T) {
    // SAFETY: as for the first level.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        _mm_prefetch::<_MM_HINT_T1>(_address.cast());
    }
}
