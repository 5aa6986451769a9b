# A game's own project, which knows brainyard only as an installed package.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)
find_package(brainyard 0.1 REQUIRED COMPONENTS client engine)

# A plug-in may hold the client.
add_library(fight SHARED fight.cpp)
target_link_libraries(fight PUBLIC brainyard::client)

add_executable(game main.cpp)
target_link_libraries(game PRIVATE fight brainyard::engine)
