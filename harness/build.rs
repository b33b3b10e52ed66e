//! Stops a build for a system that the sandbox cannot work on, before it fills the screen with errors.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |part| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    let advice = match (target("OS").as_str(), target("ARCH").as_str()) {
        ("linux", "x86_64" | "aarch64") => return,
        ("linux", _) => "use a 64-bit Linux on an x86-64 or AArch64 processor",
        ("windows", _) => "on Windows, install it inside WSL 2",
        ("macos", _) => "on macOS, install it inside a Linux virtual machine, such as Lima's",
        _ => "install it inside a Linux virtual machine",
    };
    println!("cargo::error=judge cannot run on this system: {advice}.");
}
