//! The least that a judge can do: `floor JOBS PROGRAM FOLDER` starts the program once for each
//! input file and drains its output.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{env, fs, thread};

fn main() {
    let [_, jobs, program, folder] = &env::args().collect::<Vec<_>>()[..] else { panic!("usage") };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let inputs = Mutex::new(paths.filter(|path| path.extension().is_some_and(|end| end == "in")));
    let next = || inputs.lock().unwrap().next();
    let work = || {
        let mut buffer = vec![0; 1 << 16];
        while let Some(input) = next() {
            let mut command = Command::new(program);
            command.env_clear().stdin(fs::File::open(input).unwrap()).stdout(Stdio::piped());
            let mut child = command.spawn().unwrap();
            while child.stdout.as_mut().unwrap().read(&mut buffer).unwrap() > 0 {}
            assert!(child.wait().unwrap().success());
        }
    };
    thread::scope(|scope| (0..jobs.parse().unwrap()).for_each(|_: usize| drop(scope.spawn(work))));
}
