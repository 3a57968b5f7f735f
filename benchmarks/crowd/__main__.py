import sys
import time

from threadpoolctl import threadpool_limits

from benchmarks.crowd import calibration, features, grades, large_clusters, matching, small_studies, speed

PARTS = {
    "small": small_studies.random_shapes,
    "senses": small_studies.senses,
    "grades": grades.senses,
    "simulated-grades": grades.simulated,
    "one-to-one": grades.one_to_one,
    "real": large_clusters.real_sets,
    "halves": large_clusters.halves,
    "paper": large_clusters.papers_methods,
    "genie": large_clusters.near_the_genie,
    "clickers": large_clusters.clickers,
    "calibration": calibration.calibration,
    "records": matching.real_records,
    "twins": matching.twins,
    "matching": matching.simulated_records,
    "next": matching.second_round,
    "pictures": features.pictures,
    "topics": features.topics,
    "hard-features": features.hard_cases,
    "asking": features.asking,
    "speed": speed.answers_alone,
    "features-speed": speed.with_features,
}

with threadpool_limits(1):
    for part in sys.argv[1:] or PARTS:
        start = time.process_time()
        PARTS[part]()
        print(f"({part}: {time.process_time() - start:.0f} s)", flush=True)
