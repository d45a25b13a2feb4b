fn main() {
    // These directories are embedded, and Cargo would not otherwise detect a file added to them.
    println!("cargo::rerun-if-changed=assets");
    println!("cargo::rerun-if-changed=levels");
}
