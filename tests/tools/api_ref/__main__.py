from tests.tools.api_ref import files, tour

if __name__ == "__main__":
    wanted = files.generate(tour.record())
    for path in files.on_disk().keys() - wanted.keys():
        path.unlink()
    for path, text in wanted.items():
        path.write_text(text, "utf-8")
    print(f"Wrote {len(wanted)} files in {files.FOLDER}")
