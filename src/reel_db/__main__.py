from reel_db.cli import main

if __name__ == "__main__":
    main()
