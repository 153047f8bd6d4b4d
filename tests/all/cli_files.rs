//! Files as people save them, and faults in reading and writing them.

use std::process::ExitCode;

use pdlvm::CommandLine;
use pdlvm::ir::{Attr, Module};

use crate::cli::{op, sample};
use crate::sandbox::Sandbox;

#[test]
fn the_way_a_text_is_saved_does_not_change_the_result() {
    let (sandbox, result) = sample();
    let ways: [fn(String) -> String; 5] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace("  ", "\t"),
        |text| text.trim_end().to_owned(),
        |text| format!("// 加法 ωμέγα 🙂\n{text}// конец"),
    ];
    for save in ways {
        sandbox.write("模式 p.mlir", save(sandbox.read("p.mlir"))).write("-вход", save(sandbox.read("in.mlir")));
        assert_eq!(sandbox.output("pdlvm apply '模式 p.mlir' -- -вход"), result);
    }
}

#[test]
fn a_byte_order_mark_takes_no_column() {
    let sandbox = Sandbox::new();
    sandbox.write("in", format!("\u{feff}{}", op("a")));
    assert!(sandbox.output("pdlvm print in --locations").contains("\"in\":1:1"));
}

#[test]
fn other_encodings_and_formats_are_refused_by_name() {
    let (sandbox, _) = sample();
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for (content, words) in [
        (utf16("\u{feff}module {}", u16::to_le_bytes), &["UTF-16"][..]),
        (utf16("\u{feff}module {}", u16::to_be_bytes), &["UTF-16"]),
        (utf16("module {}", u16::to_le_bytes), &["UTF-16"]),
        (utf16("module {}", u16::to_be_bytes), &["UTF-16"]),
        (b"\xff\xfe\0\0m\0\0\0".to_vec(), &["UTF-32"]),
        (b"ML\xefR\x0dMLIR".to_vec(), &["MLIR's binary bytecode", "--via"]),
        (b"module {}\n// caf\xe9\n".to_vec(), &["0xE9", "UTF-8", "file:2:7"]),
    ] {
        sandbox.write("file", content);
        for command in ["print file", "apply file in.mlir", "print in.mlir --dialect file"] {
            sandbox.refusal(&format!("pdlvm {command}"), 1, words);
        }
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_the_reason() {
    let (sandbox, _) = sample();
    sandbox.refusal("pdlvm apply p.mlir gone.mlir", 1, &["cannot read `gone.mlir`: No such file"]);
    sandbox.refusal("mkdir folder && pdlvm apply folder in.mlir", 1, &["cannot read `folder`: Is a directory"]);
}

#[test]
fn a_failure_leaves_the_old_output() {
    let (sandbox, _) = sample();
    sandbox.write("out", "old");
    sandbox.refusal("pdlvm apply p.mlir in.mlir --max-rewrites 1 -o out", 3, &["--max-rewrites"]);
    assert_eq!(sandbox.read("out"), "old");
    sandbox.refusal("pdlvm print in.mlir -o nowhere/out", 1, &["cannot write `nowhere/out`: No such file"]);
    sandbox.refusal("pdlvm print in.mlir -o .", 1, &["cannot write `.`"]);
    assert_eq!(sandbox.output("ls -A"), "in.mlir\nout\np.mlir\n");
}

#[test]
fn the_output_may_be_the_input_a_link_or_a_device() {
    let (sandbox, result) = sample();
    assert_eq!(sandbox.output("pdlvm apply p.mlir in.mlir -o /dev/null"), "");
    assert_eq!(sandbox.output("pdlvm apply p.mlir in.mlir -o /dev/stdout"), result);
    let appended = sandbox.output("echo first > log && pdlvm apply p.mlir in.mlir -o /dev/stdout >> log && cat log");
    assert_eq!(appended, format!("first\n{result}"));

    sandbox.output("mkdir far && ln -s real far/near && ln -s far/near link");
    for _absent_and_then_present in 0..2 {
        assert_eq!(
            sandbox.output("pdlvm apply p.mlir in.mlir -o link && test -L link -a -L far/near && cat far/real"),
            result
        );
    }
    sandbox.refusal("ln -s circle circle && pdlvm print in.mlir -o circle", 1, &["cannot write `circle`"]);
    assert_eq!(sandbox.output("pdlvm apply p.mlir in.mlir -o in.mlir && cat in.mlir"), result);
}

#[test]
fn a_fault_in_bytecode_that_is_older_than_its_source_says_so() {
    let (sandbox, _) = sample();
    sandbox.output("sed s/is_zero/is_zer0/ p.mlir > typo.mlir && pdlvm compile typo.mlir -o p.pdlbc");
    assert!(!sandbox.refusal("pdlvm apply p.pdlbc in.mlir", 1, &["is_zer0"]).contains("newer"));
    sandbox.output("cp p.mlir typo.mlir && touch -t 200001010000 p.pdlbc");
    sandbox.refusal("pdlvm apply p.pdlbc in.mlir", 1, &["`typo.mlir` is newer than `p.pdlbc`"]);
}

#[test]
fn a_new_file_follows_the_umask_and_an_old_one_keeps_its_permissions() {
    let (sandbox, _) = sample();
    assert!(sandbox.output("umask 027 && pdlvm print in.mlir -o out && ls -l out").starts_with("-rw-r-----"));
    assert!(sandbox.output("chmod 705 out && pdlvm print in.mlir -o out && ls -l out").starts_with("-rwx---r-x"));
}

/// A folder with an input `big` whose text is far more than a pipe holds, and an old `out`.
fn big_input() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("big", op("a").repeat(20_000)).write("out", "old");
    sandbox
}

#[test]
fn running_out_of_room_leaves_the_old_output() {
    let sandbox = big_input();
    sandbox.refusal("trap '' XFSZ; ulimit -f 8; pdlvm print big -o out", 1, &["cannot write `out`"]);
    assert_eq!(sandbox.output("cat out; ls -A"), "oldbig\nout\n");
}

#[test]
fn a_kill_during_writing_leaves_the_old_output() {
    let sandbox = big_input();
    // Passing the limit on a file's size brings a fatal signal in the middle of a write.
    assert_eq!(sandbox.run("ulimit -c 0; ulimit -f 8; exec pdlvm print big -o out").code, None);
    assert_eq!(sandbox.read("out"), "old");
}

#[test]
fn a_closed_pipe_ends_the_run_in_silence() {
    assert_eq!(big_input().output("{ pdlvm print big; echo $? > code; } | head -n 1; cat code"), "module {\n1\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_device_is_an_error_and_no_panic() {
    let (sandbox, _) = sample();
    sandbox.refusal("pdlvm print in.mlir -o /dev/full", 1, &["No space left"]);
    sandbox.refusal("pdlvm print in.mlir > /dev/full", 1, &["standard output", "No space left"]);
    sandbox.refusal("pdlvm print gone.mlir 2> /dev/full", 1, &[]);
}

/// Runs itself again in a process of its own, to see what the command line says.
#[test]
fn a_panicking_native_is_an_error_and_leaves_no_output() {
    if let Ok(arguments) = std::env::var("PANICKING_TOOL_ARGUMENTS") {
        let tool = CommandLine::new().natives(|natives| {
            natives.constraint("is_zero", |_: &Module, _: Attr| -> bool { panic!("out of ideas") });
        });
        return assert_eq!(tool.run_with(arguments.split(' ')), ExitCode::FAILURE);
    }
    let (sandbox, _) = sample();
    let this_test =
        format!("'{}' a_panicking_native_is_an_error --nocapture", std::env::current_exe().unwrap().display());
    for arguments in ["apply p.mlir in.mlir -o out", "match p.mlir in.mlir -o out", "apply p.mlir in.mlir --out-dir ."]
    {
        let ran = sandbox.run(&format!("PANICKING_TOOL_ARGUMENTS='tool {arguments}' {this_test}"));
        assert!(ran.code == Some(0) && ran.stderr.starts_with("error: a native panicked: out of ideas"), "{ran:?}");
        assert!(!sandbox.path("out").exists() && sandbox.read("in.mlir").contains("arith.addi"));
    }
}

#[test]
fn via_finds_a_versioned_program_and_passes_paths_as_they_are() {
    let sandbox = Sandbox::new();
    sandbox.write("bin/own-opt-22", "#!/bin/sh\ncase $2 in ./*) cat \"$2\" ;; *) echo '// back'; cat ;; esac\n");
    sandbox.write("bin/broken", "#!/bin/sh\necho 'its own words' >&2; exit 7\n");
    sandbox.write("-a; touch $(echo b)", op("a").repeat(20_000)).output("chmod +x bin/*");
    let result = sandbox.output("PATH=bin:$PATH pdlvm print --via own-opt -- '-a; touch $(echo b)'");
    assert!(result.starts_with("// back\n") && result.matches("t.a").count() == 20_000);
    assert!(!sandbox.path("b").exists());
    sandbox.refusal("pdlvm print - --via bin/broken", 1, &["its own words", "7"]);
    sandbox.refusal("pdlvm print - --via no-such-opt", 1, &["cannot find the program `no-such-opt`", "help"]);
}
